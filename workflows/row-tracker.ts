import { condition } from '@temporalio/workflow';
import { planStateOf } from '../domain/plan/plan-state.js';
import { completionOf } from '../domain/row/completion.js';
import { sourceMarkOf } from '../domain/row/source-mark.js';
import { causeOf, outageOf } from './activities.js';
import type { RowRun } from './row-run.js';

/** Waits double from five seconds, so the last try comes after about a day. */
const MOST_TRIES = 15;

/** Keeps the row's source in step with its journal, beside the work: an outage delays the mark, never the row. */
export class RowTracker {
  private told: string | null;
  private failures = 0;
  private tries = 0;

  constructor(private readonly row: RowRun) {
    // A plan document has no mark for a claim.
    this.told = row.wave.source.kind === 'issues' ? null : this.wanted();
  }

  /** The source is up to date, or has been tried and is being retried. */
  get caughtUp(): boolean {
    return this.told === this.wanted() || this.failures > 0;
  }

  private wanted(): string {
    const { wave, view, spec } = this.row;
    // A wave file and a war room show no state at all.
    if (spec.part) return '';
    if (view.landed) return 'landed';
    const mark = sourceMarkOf(wave.name, view);
    return wave.source.kind === 'plan' ? planStateOf(mark) : JSON.stringify(mark);
  }

  async run(): Promise<never> {
    for (;;) {
      await condition(() => this.told !== this.wanted());
      await this.tell();
    }
  }

  /** One last try at whatever is outstanding, as the wave closes. */
  async reconcile(): Promise<void> {
    const before = this.tries;
    await condition(() => this.told === this.wanted() || this.tries > before);
  }

  private send(): Promise<void> {
    const { wave, view } = this.row;
    const target = { source: wave.source, row: view.id };
    const completion = completionOf(view);
    if (completion) return this.row.onHome('Mark it done', (a) => a.complete({ ...target, completion }));
    const mark = sourceMarkOf(wave.name, view);
    return this.row.onHome(`Mark it ${mark.rung ?? 'released'}`, (a) => a.mark({ ...target, mark }));
  }

  private async tell(): Promise<void> {
    const { row } = this;
    const wanted = this.wanted();
    const { closing } = row;
    try {
      await this.send();
    } catch (error) {
      if (this.failures === 0)
        row.record({ type: 'noticed', text: `Its source could not be updated yet: ${causeOf(error)}` });
      this.failures += 1;
      if (closing) this.tries += 1;
      const backoff = 5000 * 2 ** (Math.min(this.failures, MOST_TRIES) - 1);
      const pause = Math.max(1, (outageOf(error)?.retryAt ?? Date.now() + backoff) - Date.now());
      const changed = (): boolean => this.wanted() !== wanted || row.closing !== closing;
      await (this.failures < MOST_TRIES ? condition(changed, pause) : condition(changed));
      return;
    }
    this.told = wanted;
    this.failures = 0;
  }
}
