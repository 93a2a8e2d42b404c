import type { Client } from '@temporalio/client';
import pMap from 'p-map';
import { rowId, waveId } from '../../domain/base/ids.js';
import { JOURNAL_VERSION } from '../../domain/base/journal.js';
import type { RowEntry } from '../../domain/row/entries.js';
import { recordOf, transition } from '../../domain/row/transition.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import { planWith, settingsWith } from '../../domain/wave/additions.js';
import { TERMINATED } from '../../domain/wave/carry.js';
import type { WaveInput } from '../../domain/wave/input.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import { type WaveEntry, waveViewOf } from '../../domain/wave/view.js';
import type { Journal } from './journal.js';
import { currentJournal, loadReadings, type Readings, saveReadings } from './readings.js';

/** The part of the spine that the wave's own journal holds. The rows are as planned until `withRows` reads them. */
export function foldWave({ input, entries, createdAt, build, ...journal }: Journal<WaveInput, WaveEntry>): Spine {
  const { wave, title, leftOut = [], run = '', ...first } = input;
  const view = waveViewOf(entries);
  const [plan, settings] = [planWith(first.plan, view), first.settings && settingsWith(first.settings, view)];
  if (settings && view.status === 'draft') view.status = 'ready';
  const { unhandledSignals, terminated, failingTask } = journal;
  const rows = [...plan.rows, ...leftOut].map((spec) => foldRow(spec, null, false));
  return {
    wave,
    title,
    run,
    createdAt,
    plan,
    settings,
    view,
    build,
    archived: false,
    rows,
    unhandledSignals,
    terminated,
    failingTask,
  };
}

/** A row that ended with its wave's run goes on in the next, unless the wave itself was terminated. */
export function foldRow(spec: RowSpec, journal: Journal<unknown, RowEntry> | null, waveTerminated: boolean): SpineRow {
  const { entries = [], unhandled = [], unhandledSignals = false, failingTask = null } = journal ?? {};
  const terminated =
    unhandled.some(({ name }) => name === TERMINATED) || (waveTerminated && journal?.terminated === true);
  let record = recordOf(spec.id, entries);
  if (terminated && (record.phase.is === 'due' || record.phase.is === 'stopped')) {
    const stamp = { v: JOURNAL_VERSION, at: record.changedAt ?? 0 };
    record = transition(record, { ...stamp, type: 'withdrawn', reason: 'Its workflow was terminated.' });
    record = transition(record, { ...stamp, type: 'retired', saved: null });
  }
  return { spec, record, unhandledSignals, terminated, failingTask };
}

export async function readWave(client: Client, project: string, name: string): Promise<Spine | null> {
  const [id, readings] = [waveId(project, name), loadReadings({ project, name })];
  const known = readings.get(id);
  const journal = await currentJournal<WaveInput, WaveEntry>(client, id, readings);
  if (journal?.type !== 'wave') return null;
  // The scribe notes the rows, but ends before the wave has settled. A full disk must not fail a reading.
  if (readings.get(id) !== known && journal.entries.at(-1)?.type === 'settled')
    await saveReadings({ project, name }, readings).catch(() => {});
  return foldWave(journal);
}

export async function readRow(
  client: Client,
  { wave, archived, rows, terminated }: Spine,
  spec: RowSpec,
  readings: Readings = new Map(),
): Promise<SpineRow> {
  const kept = archived && rows.find((row) => row.spec.id === spec.id);
  return (
    kept || foldRow(spec, await currentJournal(client, rowId(wave.project, wave.name, spec.id), readings), terminated)
  );
}

/** Fills in the rows. Rows are read after the wave, so that anything later than the wave's "settled" is always seen. */
export async function withRows(client: Client, spine: Spine, readings = loadReadings(spine.wave)): Promise<Spine> {
  // A few at a time, so that each history is folded and freed before most others are fetched.
  const rows = await pMap(spine.rows, ({ spec }) => readRow(client, spine, spec, readings), { concurrency: 16 });
  return { ...spine, rows };
}

export async function readSpine(client: Client, project: string, name: string): Promise<Spine | null> {
  const wave = await readWave(client, project, name);
  return wave && withRows(client, wave);
}
