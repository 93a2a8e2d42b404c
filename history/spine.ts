import type { Client } from '@temporalio/client';
import pMap from 'p-map';
import { rowId, waveId } from '../domain/ids.js';
import { JOURNAL_VERSION } from '../domain/journal.js';
import type { RowSpec } from '../domain/plan/row.js';
import type { RowEntry } from '../domain/row/entries.js';
import { applyRowEntry } from '../domain/row/fold.js';
import { isDelivered, plannedRow } from '../domain/row/view.js';
import type { Launch } from '../domain/signals.js';
import { runKey, type WaveInput } from '../domain/wave/input.js';
import type { Spine, SpineRow } from '../domain/wave/spine.js';
import { applyWaveEntry, draftWave, type WaveEntry } from '../domain/wave/view.js';
import { entriesOf, fetchEvents, type HistoryEvent, healthOf, inputOf, signalsOf, workflowTypeOf } from './events.js';

/** The part of the spine that the wave's own history holds. Its rows are all as planned. */
export function foldWave(events: readonly HistoryEvent[]): Spine {
  const started = events[0]?.workflowExecutionStartedEventAttributes;
  const input = inputOf(events) as WaveInput;
  const view = draftWave();
  if (input.settings) view.status = 'ready';
  for (const entry of entriesOf<WaveEntry>(events)) applyWaveEntry(view, entry);

  const launch = view.launchId
    ? signalsOf<Launch>(events, 'launch').find((sent) => sent?.requestId === view.launchId)
    : undefined;
  const { plan, settings } = launch ?? input;
  const left = launch ? input.plan.rows.filter(({ id }) => !plan.rows.some((row) => row.id === id)) : [];
  return {
    wave: input.wave,
    title: input.title,
    run: runKey(started?.originalExecutionRunId ?? ''),
    createdAt: Number(events[0]?.eventTime?.seconds ?? 0) * 1000,
    plan,
    settings,
    view,
    archived: false,
    rows: [...plan.rows, ...left].map((spec) => foldRow(spec, [])),
    ...healthOf(events),
  };
}

export function foldRow(spec: RowSpec, events: readonly HistoryEvent[]): SpineRow {
  const view = plannedRow(spec.id);
  for (const entry of entriesOf<RowEntry>(events)) applyRowEntry(view, entry);
  const health = healthOf(events);
  if (health.terminated && !view.ending && !isDelivered(view)) {
    const stamp = { v: JOURNAL_VERSION, at: view.changedAt ?? 0 } as const;
    applyRowEntry(view, { ...stamp, type: 'withdrawn', reason: 'Its workflow was terminated.' });
    applyRowEntry(view, { ...stamp, type: 'retired', saved: null });
  }
  return { spec, view, ...health };
}

export async function readWave(client: Client, project: string, name: string): Promise<Spine | null> {
  const events = await fetchEvents(client, waveId(project, name));
  return events && workflowTypeOf(events) === 'wave' ? foldWave(events) : null;
}

export async function readRow(client: Client, { wave, archived, rows }: Spine, spec: RowSpec): Promise<SpineRow> {
  const kept = archived && rows.find((row) => row.spec.id === spec.id);
  if (kept) return kept;
  return foldRow(spec, (await fetchEvents(client, rowId(wave.project, wave.name, spec.id))) ?? []);
}

/** Fills in the rows. They are read after the wave, so that news later than its "settled" is always seen. */
export async function withRows(client: Client, spine: Spine): Promise<Spine> {
  // A few at a time, so that each history is folded and freed before most others are fetched.
  const rows = await pMap(spine.rows, ({ spec }) => readRow(client, spine, spec), { concurrency: 16 });
  return { ...spine, rows };
}

export async function readSpine(client: Client, project: string, name: string): Promise<Spine | null> {
  const wave = await readWave(client, project, name);
  return wave && withRows(client, wave);
}
