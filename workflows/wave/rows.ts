import { condition, startChild } from '@temporalio/workflow';
import { chunk } from 'es-toolkit';
import { rowId } from '../../domain/base/ids.js';
import { taskOf } from '../../domain/task/compile-recipe.js';
import { type RowSpec, sourceOfRow } from '../../domain/task/plan-row.js';
import { summaryLine } from '../../domain/views/documents/web-ui.js';
import type { Carried, CarryReason } from '../../domain/wave/carry.js';
import { projectAttribute, taskTimeout } from '../../domain/wave/input.js';
import { activitiesOn } from '../common/activities.js';
import { untilDone } from '../common/carry.js';
import { isAlreadyStarted } from '../common/family.js';
import type { row } from '../row/row.js';
import type { WaveRun } from './wave-run.js';

/**
 * The most rows that are started or ended at once. Their updates then fit in one payload, and the server, which locks
 * the wave for each, does not back off.
 */
const ROWS_AT_ONCE = 25;

/**
 * The workflows of a wave's rows. A row's workflow that ends before the wave does is started again from its journal.
 */
export class Rows {
  private readonly earlier = new Map<string, Carried>();
  private readonly living = new Set<string>();

  constructor(
    private readonly run: WaveRun,
    private readonly runKey: string,
  ) {}

  /** Ends what is left of the rows' earlier runs, and takes the rows as their journals have them. */
  async endEarlierRuns(why: CarryReason, ids = this.run.rows.map(({ id }) => id)): Promise<void> {
    const { home, name } = this.run.wave;
    const activities = activitiesOn(home, "End the rows' earlier runs");
    for (let from = 0; from < ids.length; from += ROWS_AT_ONCE) {
      for (const { runId, update } of await untilDone(() =>
        activities.endRows(name, ids.slice(from, from + ROWS_AT_ONCE)),
      )) {
        this.earlier.set(update.row, { carriedFrom: runId, why, home });
        this.run.restore(update);
      }
    }
  }

  /** The rows that this run of the wave has yet to start. */
  get unstarted(): string[] {
    return this.run.rows.flatMap(({ id }) => (this.living.has(id) ? [] : id));
  }

  async startNew(): Promise<void> {
    const ids = this.unstarted;
    for (const some of chunk(ids, ROWS_AT_ONCE)) await Promise.all(some.map((id) => this.start(id)));
    for (const id of ids) this.run.restarting.delete(id);
  }

  async closeAll(): Promise<void> {
    for (const id of this.living) this.run.order(id, { close: true });
    while (this.living.size > 0) {
      await this.run.sendOrders();
      await condition(() => this.living.size === 0 || this.run.hasOrders);
    }
  }

  private async start(id: string): Promise<void> {
    const { wave, rows } = this.run;
    const spec = rows.find((other) => other.id === id) as RowSpec;
    this.living.add(id);
    try {
      const child = await startChild<typeof row>('row', {
        workflowId: rowId(wave.project, wave.name, id),
        args: [
          {
            wave: { ...wave, source: sourceOfRow(wave, spec) },
            run: this.runKey,
            ...taskOf(spec),
            ...this.earlier.get(id),
          },
        ],
        workflowTaskTimeout: taskTimeout(),
        staticSummary: summaryLine(`${id}: ${spec.title}`),
        typedSearchAttributes: projectAttribute(wave),
      });
      void child.result().then(
        () => this.ended(id, 'long-history'),
        () => this.ended(id, 'terminated'),
      );
    } catch (error) {
      if (!isAlreadyStarted(error)) throw error;
      await this.restart(id, 'upgrade');
    }
  }

  private async ended(id: string, why: CarryReason): Promise<void> {
    if (this.run.view.pending.close) this.living.delete(id);
    else await this.restart(id, why);
  }

  private async restart(id: string, why: CarryReason): Promise<void> {
    const { run } = this;
    run.restarting.add(id);
    await this.endEarlierRuns(why, [id]);
    await this.start(id);
    run.restarting.delete(id);
    if (run.view.pending.close) run.order(id, { close: true });
    run.changed = true;
  }
}
