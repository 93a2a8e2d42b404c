import type { Client } from '@temporalio/client';
import pMap from 'p-map';
import type { Project } from '../../adapters/project/project.js';
import { waveId } from '../../domain/base/ids.js';
import type { FromRun } from '../../domain/row/orders.js';
import { dueStep } from '../../domain/row/steps.js';
import type { RowUpdate } from '../../domain/wave/row-update.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import type { WaveEntry } from '../../domain/wave/view.js';
import { entriesOf, type HistoryEvent, payloadsOf, signalsIn } from '../../history/events/events.js';
import { HistoryTail } from '../../history/events/tail.js';
import { isWhole, journalOf } from '../../history/journals/journal.js';
import { foldWave, readRow, withRows } from '../../history/journals/spine.js';
import { findWave } from '../../history/waves/registry.js';

/** A row at rest can change without telling its wave, so each reading also takes a few such rows, in turn. */
const SWEPT_ROWS = 4;

/** A wave's spine, kept up to date by reading only the rows that can have changed. Reading 500 rows takes seconds. */
export class LiveWave {
  private tail: HistoryTail | null = null;
  private tailGrew = false;
  /** For each row, the latest revision that the row has reported to its wave. */
  private readonly told = new Map<string, number>();
  private readonly granted = new Set<string>();
  private readonly wanted = new Set<string>();
  private swept = 0;

  constructor(
    private readonly project: Project,
    public spine: Spine,
  ) {}

  /** The next reading takes this row, whatever the wave has heard of it. */
  want(row: string): void {
    this.wanted.add(row);
  }

  async refresh(client: Client): Promise<void> {
    const { archived, terminated, wave, view } = this.spine;
    if (archived || terminated || view.status === 'closed') return;
    if (this.tail?.live === false) {
      // The wave's run has ended or was replaced, or the server was away.
      this.spine = await withRows(client, await findWave(client, this.project, wave.name));
      this.tail = null;
      return;
    }
    this.tail ??= new HistoryTail(client, { workflowId: waveId(wave.project, wave.name) }, (events) =>
      this.note(events),
    );
    const { events } = this.tail;
    const grown = this.tailGrew && isWhole(events);
    if (grown) this.tailGrew = false;
    const latest = grown ? foldWave(journalOf(events)) : this.spine;
    const known = new Map(this.spine.rows.map((row) => [row.spec.id, row]));
    const rows = latest.rows.map((row) => known.get(row.spec.id) ?? row);
    this.spine = { ...latest, rows };
    for (let turn = 0; turn < SWEPT_ROWS; turn++) this.want(rows[this.swept++ % rows.length]?.spec.id ?? '');
    const read = (row: SpineRow): Promise<SpineRow> | SpineRow =>
      this.wanted.delete(row.spec.id) || this.mayHaveMoved(row) ? readRow(client, latest, row.spec) : row;
    this.spine = { ...latest, rows: await pMap(rows, read, { concurrency: 16 }) };
  }

  stop(): void {
    this.tail?.stop();
  }

  private mayHaveMoved({ spec: { id }, record, unhandledSignals }: SpineRow): boolean {
    const runs = dueStep(record) !== null && (record.checkout !== null || this.granted.has(id));
    return runs || unhandledSignals || (this.told.get(id) ?? 0) > record.revision;
  }

  private note(events: HistoryEvent[]): void {
    this.tailGrew = true;
    for (const sealed of payloadsOf<Partial<FromRun<RowUpdate>>>(signalsIn(events), 'news'))
      if (sealed?.body?.row) this.told.set(sealed.body.row, sealed.body.revision);
    for (const entry of entriesOf<WaveEntry>(events))
      if (entry.type === 'granted') for (const row of entry.rows) this.granted.add(row);
  }
}
