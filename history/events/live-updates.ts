import { bodyFrom } from '../../domain/row/orders.js';
import { latest } from '../../domain/series/state.js';
import type { Settings } from '../../domain/task/settings.js';
import type { RowUpdate } from '../../domain/wave/row-update.js';
import { boardOf, type Spine } from '../../domain/wave/spine.js';
import type { WaveEntry } from '../../domain/wave/view.js';
import { entriesOf, type HistoryEvent, payloadsOf, signalsIn } from './events.js';

/** The latest update of each row of a wave, as the wave itself knows them, kept current from its history. */
export class LiveUpdates {
  readonly repoOf: Map<string, string>;
  /** Each repository's default branch. */
  readonly baseOf = new Map<string, string>();
  private readonly updates: Map<string, RowUpdate>;
  private read = 0;

  /** `spine` must have been read during the run that is followed, and stands for the rows that have sent nothing. */
  constructor(
    spine: Spine,
    readonly runId: string,
  ) {
    this.repoOf = new Map(spine.rows.map(({ spec }) => [spec.id, spec.repo ?? '']));
    this.learnBases({ ...(spine.settings && { '': spine.settings }), ...spine.settings?.repos });
    this.updates = new Map(boardOf(spine).updates);
  }

  private learnBases(repos: Settings['repos'] = {}): void {
    for (const [repo, { defaultBranch }] of Object.entries(repos)) this.baseOf.set(repo, defaultBranch);
  }

  get all(): RowUpdate[] {
    return [...this.updates.values()];
  }

  /** `events` is the run's history so far. */
  catchUp(events: readonly HistoryEvent[]): void {
    for (const event of events.slice(this.read)) {
      for (const payload of payloadsOf(signalsIn([event]), 'news')) {
        const update = bodyFrom<RowUpdate>(payload, this.runId);
        if (update) this.updates.set(update.row, update);
      }
      const entries = entriesOf<WaveEntry>([event]);
      const addition = latest(entries, 'added')?.addition;
      this.learnBases(addition?.repos);
      for (const { id, repo = '' } of addition?.rows ?? []) this.repoOf.set(id, repo);
      for (const row of latest(entries, 'granted')?.rows ?? []) {
        const known = this.updates.get(row);
        if (known) this.updates.set(row, { ...known, phase: 'working' });
      }
    }
    // The last two events may be of a pending workflow task, whose ids the server can give to other events.
    const settled = events.findLastIndex(
      (event) => !event.workflowTaskScheduledEventAttributes && !event.workflowTaskStartedEventAttributes,
    );
    this.read = Math.max(this.read, settled + 1);
  }
}
