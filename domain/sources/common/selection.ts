import { uniq } from 'es-toolkit';
import { count, listed } from '../../base/text.js';
import type { BlockerGraph } from '../../task/order.js';
import type { SourceRow } from './source-row.js';
import { valuesIn } from './source-row.js';

export interface LeftOutRow {
  id: string;
  title: string;
  why: string;
}

/** Narrows a source's unfinished rows to a wave. No row stays in the wave without its blockers. */
export class Selection {
  private readonly unfinished: Map<string, SourceRow>;
  private readonly reasons = new Map<string, string>();

  constructor(private readonly all: readonly SourceRow[]) {
    this.unfinished = new Map(all.filter((row) => !row.done).map((row) => [row.id, row]));
  }

  rows(): SourceRow[] {
    return [...this.unfinished.values()].filter((row) => !this.reasons.has(row.id));
  }

  /** The row's blockers that have not landed. */
  blockersOf(row: SourceRow): string[] {
    return uniq(valuesIn(row.blockers)).filter((id) => this.unfinished.has(id));
  }

  graph(): BlockerGraph {
    return new Map(this.rows().map((row) => [row.id, this.blockersOf(row)]));
  }

  /** Leaves out each row for which there is a reason, and the rows behind those. */
  leaveOut(reasonFor: (row: SourceRow) => string | null | undefined | false): void {
    for (const row of this.rows()) {
      const why = reasonFor(row);
      if (why) this.reasons.set(row.id, why);
    }
    for (let before = -1; before !== this.reasons.size; ) {
      before = this.reasons.size;
      for (const row of this.rows()) {
        const missing = this.blockersOf(row).filter((id) => this.reasons.has(id));
        const are = missing.length > 1 ? 'are' : 'is';
        if (missing.length > 0)
          this.reasons.set(row.id, `it waits on ${listed(missing)}, which ${are} neither landed nor in this wave`);
      }
    }
  }

  leftOut(): LeftOutRow[] {
    return [...this.unfinished.values()].flatMap(({ id, title }) => {
      const why = this.reasons.get(id);
      return why ? [{ id, title, why }] : [];
    });
  }

  /** Why there is nothing to run. Null while some row is left. */
  whyEmpty(leftOut: readonly LeftOutRow[], named: readonly string[] | null): string | null {
    if (this.rows().length > 0) return null;
    if (this.all.length === 0) return 'Nothing to run: there are no rows.';
    if (leftOut.length === 0) return `Nothing to run: ${named ? 'every row named is done' : 'the plan is finished'}.`;
    const causes = leftOut.slice(0, 5).map(({ id, why }) => `${id}: ${why}.`);
    const more = leftOut.length > 5 ? [`And ${count(leftOut.length - 5, 'more row')}.`] : [];
    return ['Nothing to run, and the plan is not finished.', ...causes, ...more].join(' ');
  }
}
