import { CancellationScope, condition } from '@temporalio/workflow';
import { completionOf } from '../../domain/row/completion.js';
import { plannedRow } from '../../domain/row/record.js';
import type { Recipe } from '../../domain/task/recipe.js';
import { markKey, sourceMarkOf, withReply } from '../../domain/wave/source-mark.js';
import { causeOf, outageOf } from '../common/activities.js';
import { type Caller, callInPlace, callOn } from './calls.js';
import type { Slot } from './slot.js';

/** Waits double from five seconds, so the last try comes after about a day. */
const MOST_TRIES = 15;

interface MarkedRow extends Caller {
  recipe: Recipe;
  slot: Slot;
  hearsReplies: boolean;
}

/** Keeps the row's source in step with its journal, beside the work: an outage delays the mark, never the row. */
export class SourceMarker {
  private failures = 0;
  private tries = 0;
  private isSending = false;

  constructor(private readonly row: MarkedRow) {}

  private get isBehind(): boolean {
    const { wave, record, recipe } = this.row;
    // A plan document has no mark for a claimed row, so it already shows a planned row correctly.
    const shown = record.marked ?? (wave.source.kind === 'issues' ? null : markKey(wave, plannedRow(record.id)));
    return recipe.marksSource && shown !== this.wanted();
  }

  /** The source is up to date, or has been tried and is being retried. */
  get caughtUp(): boolean {
    return !this.isBehind || this.failures > 0;
  }

  /** The source is behind, and nothing is on its way to it. */
  get isDue(): boolean {
    return this.isBehind && !this.isSending;
  }

  private wanted(): string {
    return markKey(this.row.wave, this.row.record);
  }

  async keepUp(): Promise<never> {
    for (;;) {
      await condition(() => this.isDue);
      // One of the row's steps may have begun to update the source in the meantime.
      if (this.isDue) await this.tell();
    }
  }

  /** Runs a call that brings the source up to date. No other mark is sent meanwhile. */
  async markedBy<T>(call: () => Promise<T>): Promise<T> {
    const shown = this.wanted();
    this.isSending = true;
    try {
      const result = await call();
      this.row.write({ type: 'marked', shown });
      this.failures = 0;
      return result;
    } finally {
      this.isSending = false;
    }
  }

  /**
   * Marks a row that starts in its plan document, which is a file at hand. A mark that history then loses does no harm,
   * since a running row that no open wave has is taken up again. After a failure, `keepUp` tries as usual.
   */
  async markInPlace(): Promise<void> {
    const { row } = this;
    const { wave, record } = row;
    if (wave.source.kind !== 'plan' || !this.isDue) return;
    const request = { source: wave.source, row: record.id, mark: sourceMarkOf(wave.name, record) };
    const mark = (): Promise<void> => callInPlace(row, wave.home, 'Mark it as started', 'mark', request);
    await CancellationScope.nonCancellable(() => this.markedBy(mark)).catch(causeOf);
  }

  /** One last try at whatever is outstanding, as the wave closes. */
  async reconcile(): Promise<void> {
    const before = this.tries;
    await condition(() => !this.isBehind || this.tries > before);
  }

  private send(): Promise<void> {
    const { row } = this;
    const { wave, record } = row;
    const target = { source: wave.source, row: record.id };
    const completion = completionOf(record);
    if (completion) return callOn(row, wave.home, 'Mark it done', (a) => a.complete({ ...target, completion }));
    const mark = row.hearsReplies ? withReply(sourceMarkOf(wave.name, record)) : sourceMarkOf(wave.name, record);
    return callOn(row, wave.home, `Mark it ${mark.rung ?? 'released'}`, (a) => a.mark({ ...target, mark }));
  }

  private async tell(): Promise<void> {
    const { row } = this;
    const wanted = this.wanted();
    const { closing } = row.slot;
    try {
      await this.markedBy(() => this.send());
    } catch (error) {
      if (this.failures === 0)
        row.write({ type: 'noticed', text: `Its source could not be updated yet: ${causeOf(error)}` });
      this.failures += 1;
      if (closing) this.tries += 1;
      const backoff = 5000 * 2 ** (Math.min(this.failures, MOST_TRIES) - 1);
      const pause = Math.max(1, (outageOf(error)?.retryAt ?? Date.now() + backoff) - Date.now());
      const changed = (): boolean => this.wanted() !== wanted || row.slot.closing !== closing;
      await (this.failures < MOST_TRIES ? condition(changed, pause) : condition(changed));
    }
  }
}
