import type { Client } from '@temporalio/client';
import pMap from 'p-map';
import { waveId } from '../../domain/base/ids.js';
import type { FromRun } from '../../domain/row/orders.js';
import { isAtRest, isDropped, landedOf } from '../../domain/row/record.js';
import type { Signal } from '../../domain/wave/carry.js';
import type { WaveInput } from '../../domain/wave/input.js';
import type { RowUpdate } from '../../domain/wave/row-update.js';
import { isSettled, type Spine, type SpineRow } from '../../domain/wave/spine.js';
import type { WaveEntry } from '../../domain/wave/view.js';
import { isArchived, readArchive } from '../archive/archive.js';
import { describeRun, fetchEvents, payloadsOf, runIdOf, signalsIn } from '../events/events.js';
import { journalAt } from '../journals/journal.js';
import { foldWave, readRow } from '../journals/spine.js';
import type { ProjectRef } from './registry.js';

interface WaveReading {
  spine: Spine;
  runId: string | null;
  events: number;
  unhandled: Signal[];
}

const hasEnded = ({ record }: SpineRow): boolean =>
  isDropped(record) || (landedOf(record) !== null && isAtRest(record));

/** Reads a series' waves again and again, fetching only the histories that can have changed. */
export class SpineReader {
  private readings = new Map<string, WaveReading>();

  constructor(private readonly project: ProjectRef) {}

  /** Leaves out a wave that has not started, and forgets the waves that are no longer asked for. */
  async read(client: Client, names: readonly string[]): Promise<Spine[]> {
    const readings = new Map<string, WaveReading>();
    for (const name of names) {
      const reading = await this.readOne(client, name);
      if (reading) readings.set(name, reading);
    }
    this.readings = readings;
    return [...readings.values()].map(({ spine }) => spine);
  }

  /** The requests that the waves had yet to read. */
  get unhandled(): Signal[] {
    return [...this.readings.values()].flatMap(({ unhandled }) => unhandled);
  }

  private async readOne(client: Client, name: string): Promise<WaveReading | null> {
    const { root, name: project } = this.project;
    const known = this.readings.get(name);
    if (known?.spine.archived) return known;
    if (isArchived(root, name))
      return { spine: (await readArchive(root, name)) as Spine, runId: null, events: 0, unhandled: [] };
    const workflowId = waveId(project, name);
    if (known && isSettled(known.spine)) {
      const run = await describeRun(client, workflowId);
      if (run && run.runId === known.runId && run.historyLength === known.events) return known;
    }

    const events = await fetchEvents(client, workflowId);
    if (!events) return null;
    const journal = await journalAt<WaveInput, WaveEntry>(client, workflowId, events);
    const wave = foldWave(journal);
    const runId = runIdOf(events);
    const news = payloadsOf<Partial<FromRun<RowUpdate>>>(signalsIn(events), 'news');
    const lastNews = new Map(news.map((sealed) => [sealed?.body?.row, sealed?.body?.revision]));
    const earlier = known && known.runId === runId ? known.spine.rows : [];
    const kept = earlier.filter(
      (row) => hasEnded(row) && !row.unhandledSignals && lastNews.get(row.spec.id) === row.record.revision,
    );
    const rows = await pMap(
      wave.rows,
      ({ spec }) => kept.find((row) => row.spec.id === spec.id) ?? readRow(client, wave, spec),
      { concurrency: 16 },
    );
    return { spine: { ...wave, rows }, runId, events: events.length, unhandled: journal.unhandled };
  }
}
