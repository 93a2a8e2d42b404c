import type { RoleResult } from '../../activities/types.js';
import { listed } from '../../domain/base/text.js';
import type { RoomJournalEntry, RoomProgress } from '../../domain/series/room/agenda.js';
import { firstProgress, logOf, operatorPivot } from '../../domain/series/room/agenda.js';
import type { RoomInput, WarRoom } from '../../domain/series/room/input.js';
import type { RoomDecision, RoomEntry } from '../../domain/series/room/log.js';
import { decide, decisionsIn, logReport, OPERATOR } from '../../domain/series/room/log.js';
import type { RoomTask } from '../../domain/series/room/tasks.js';
import { latest } from '../../domain/series/state.js';
import type { Pivot, Settlement } from '../../domain/wave/signals.js';
import { journal } from '../common/journal.js';
import { Series } from './series.js';

/** One run of a war room: its log, its agenda, and the waves that it runs. */
export class RoomRun {
  readonly series: Series;
  readonly room: WarRoom;
  readonly log: RoomEntry[];
  progress: RoomProgress;

  constructor(
    private readonly first: RoomInput,
    entries: readonly RoomJournalEntry[],
  ) {
    this.series = new Series(first, entries);
    this.room = first.room;
    this.log = logOf(entries);
    this.progress = latest(entries, 'agenda')?.progress ?? firstProgress(first);
  }

  get input(): RoomInput {
    const { first, series } = this;
    return { ...first, state: series.state, settings: { ...first.settings, config: series.config } };
  }

  advance(change: Partial<RoomProgress>): void {
    this.progress = journal({ type: 'agenda', progress: { ...this.progress, ...change } }).progress;
  }

  /** Strikes the first item off the agenda. */
  tick(): void {
    this.advance({ agenda: this.progress.agenda.slice(1) });
  }

  write(entry: RoomEntry): void {
    journal(entry);
    this.log.push(entry);
  }

  decide(owner: string, said: Parameters<typeof decide>[2]): RoomDecision {
    this.write(decide(this.log, owner, said));
    return decisionsIn(this.log).at(-1) as RoomDecision;
  }

  /** Returns why it cannot. */
  takePivot(pivot: Pivot): string | null {
    const { agenda, pivots } = this.progress;
    if (!agenda.some((item) => item.do === 'pivots'))
      return 'The room has finished its design. Run it again for a new one.';
    const wish = operatorPivot(this.log, pivot);
    if ('refusal' in wish) return wish.refusal;
    this.advance({ pivots: [...pivots, wish] });
    return null;
  }

  /** Runs the tasks side by side as one wave, unless an earlier run has started it. */
  async runWave(title: string, tasks: RoomTask[]): Promise<Settlement> {
    const { series } = this;
    if (series.state.waves === this.progress.waves.length) {
      // What the operator or a pivot added must be there for the agents to read.
      if (this.progress.committed.log < this.log.length) await this.commit();
      await series.attempt('Write the tasks', (a) => a.saveRoomTexts(this.input, tasks));
      await series.mayGoOn();
      const plan = { rows: tasks.map(({ spec }) => spec), gates: [], sharedFiles: [] };
      const settings = { ...this.input.settings, anchor: this.progress.committed.head };
      await series.startWave({ source: { kind: 'room', room: this.room.name }, title, plan, settings });
    }
    return series.awaitWave(({ delivered }) => delivered);
  }

  /** Runs a wave, and hands its results to `use`. What that journals enters history together with the wave's line. */
  async consult(title: string, tasks: RoomTask[], use: (results: RoleResult[]) => void): Promise<void> {
    const { wave } = await this.runWave(title, tasks);
    use(await this.series.attempt('Read the results', (a) => a.readResults(this.input)));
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
    const { series, progress } = this;
    if (series.state.waves > progress.waves.length) return;
    if (progress.committed.waves < progress.waves.length) {
      await this.commit();
      series.tell(series.latest, { action: 'close' });
    }
    const made = decisionsIn(this.log).length;
    if (made <= progress.cap) return;
    const { maxDecisions } = this.room;
    const question = `The room has made ${made} decisions, and its cap is ${progress.cap}. The brief is probably too wide: cancel, and split it into two rooms. Any answer allows ${maxDecisions} more.`;
    await series.ask('decision-cap', question, 'answer');
    this.advance({ cap: made + maxDecisions });
  }

  private async commit(): Promise<void> {
    const { input, log } = this;
    const { committed, waves } = this.progress;
    const gathering = { input, head: committed.head, log, progress: waves };
    const head = await this.series.attempt('Gather the wave', (a) => a.gatherWave(gathering));
    this.advance({ committed: { head, waves: waves.length, log: log.length } });
  }
}
