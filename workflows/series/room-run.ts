import type { RoleResult } from '../../activities/types.js';
import { listed } from '../../domain/base/text.js';
import type { RoomJournalEntry, RoomProgress } from '../../domain/series/room/agenda.js';
import { firstProgress, logOf, operatorPivot } from '../../domain/series/room/agenda.js';
import type { RoomInput, WarRoom } from '../../domain/series/room/input.js';
import type { RoomDecision, RoomEntry } from '../../domain/series/room/log.js';
import { decide, decisionsIn, logReport, OPERATOR } from '../../domain/series/room/log.js';
import type { RoomTask } from '../../domain/series/room/tasks.js';
import { latest } from '../../domain/series/state.js';
import { Pivot, type Settlement } from '../../domain/wave/signals.js';
import { journal } from '../common/journal.js';
import { parsing } from '../common/requests.js';
import { SeriesRun } from './series-run.js';

/** One run of a war room: its log, its agenda, and the waves that it runs. */
export class RoomRun extends SeriesRun<RoomInput> {
  readonly room: WarRoom;
  readonly log: RoomEntry[];
  progress: RoomProgress;

  constructor(first: RoomInput, entries: readonly RoomJournalEntry[]) {
    super(first, entries);
    this.room = first.room;
    this.log = logOf(entries);
    this.progress = latest(entries, 'agenda')?.progress ?? firstProgress(first);
  }

  override handlers(): Record<string, (payload: unknown) => void> {
    const queuePivot = parsing(Pivot, (pivot) => this.queuePivot(pivot));
    return { ...super.handlers(), pivot: (payload) => this.request(payload, queuePivot, false) };
  }

  advance(change: Partial<RoomProgress>): void {
    this.progress = journal({ type: 'agenda', progress: { ...this.progress, ...change } }).progress;
  }

  /** Strikes the first item off the agenda. */
  finishItem(): void {
    this.advance({ agenda: this.progress.agenda.slice(1) });
  }

  private write(entry: RoomEntry): void {
    journal(entry);
    this.log.push(entry);
  }

  decide(owner: string, said: Parameters<typeof decide>[2]): RoomDecision {
    this.write(decide(this.log, owner, said));
    return decisionsIn(this.log).at(-1) as RoomDecision;
  }

  /** Keeps the operator's pivot for the next gate, or returns why it cannot be taken. */
  private queuePivot(pivot: Pivot): string | null {
    const { agenda, pivots } = this.progress;
    if (!agenda.some((item) => item.do === 'pivots'))
      return 'The room has finished its design. Run it again for a new one.';
    const pending = operatorPivot(this.log, pivot);
    if ('refusal' in pending) return pending.refusal;
    this.advance({ pivots: [...pivots, pending] });
    return null;
  }

  /** Runs the tasks side by side as one wave, unless an earlier run has started it. */
  async runWave(title: string, tasks: RoomTask[]): Promise<Settlement> {
    if (this.state.waves === this.progress.waves.length) {
      // What the operator or a pivot added must be there for the agents to read.
      if (this.progress.committed.log < this.log.length) await this.commit();
      await this.attempt('Write the tasks', (a) => a.saveRoomTexts(this.input, tasks));
      await this.mayGoOn();
      const plan = { rows: tasks.map(({ spec }) => spec), gates: [], sharedFiles: [] };
      const settings = { ...this.input.settings, anchor: this.progress.committed.head };
      await this.startWave({ source: { kind: 'room', room: this.room.name }, title, plan, settings });
    }
    return this.awaitWave(({ delivered }) => delivered);
  }

  /** Runs a wave, and hands its results to `use`. What `use` journals enters history together with the wave's line. */
  async consult(title: string, tasks: RoomTask[], use: (results: RoleResult[]) => void): Promise<void> {
    const { wave } = await this.runWave(title, tasks);
    use(await this.attempt('Read the results', (a) => a.readResults(this.input)));
    this.advance({
      waves: [...this.progress.waves, `${wave}: ${title} (${listed(tasks.map(({ spec }) => spec.id))})`],
    });
  }

  logResults(results: readonly RoleResult[]): void {
    for (const { row, report, pivots } of results) {
      for (const { question, answer } of pivots) this.decide(OPERATOR, { what: answer, why: question, voids: [] });
      logReport(this.log, row, report, (entry) => this.write(entry));
      if (report.pivot) this.advance({ pivots: [...this.progress.pivots, { owner: row, ...report.pivot }] });
    }
  }

  /** Between two waves: merges the last one's files, closes it, and asks if the decisions have become too many. */
  async tidyUp(): Promise<void> {
    const { progress } = this;
    if (this.state.waves > progress.waves.length) return;
    if (progress.committed.waves < progress.waves.length) {
      await this.commit();
      this.tell(this.latest, { action: 'close' });
    }
    const made = decisionsIn(this.log).length;
    if (made <= progress.cap) return;
    const { maxDecisions } = this.room;
    const question = `The room has made ${made} decisions, and its cap is ${progress.cap}. The brief is probably too wide: cancel, and split it into two rooms. Any answer allows ${maxDecisions} more.`;
    await this.ask('decision-cap', question, 'answer');
    this.advance({ cap: made + maxDecisions });
  }

  private async commit(): Promise<void> {
    const { input, log } = this;
    const { committed, waves } = this.progress;
    const gathering = { input, head: committed.head, log, progress: waves };
    const head = await this.attempt('Gather the wave', (a) => a.gatherWave(gathering));
    this.advance({ committed: { head, waves: waves.length, log: log.length } });
  }
}
