import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { WaveError } from '../../domain/base/errors.js';
import { rowId, waveId } from '../../domain/base/ids.js';
import type { RowEntry } from '../../domain/row/entries.js';
import type { Spine } from '../../domain/wave/spine.js';
import type { HistoryEvent } from '../events/events.js';
import { fetchWholeEvents, type Journal, journalOf } from './journal.js';
import { foldRow, foldWave } from './spine.js';

/** A wave's history, and each row's by its id. A row whose workflow has not started has an empty history. */
export interface Histories {
  wave: HistoryEvent[];
  rows: Map<string, HistoryEvent[]>;
}

const protoJson = () => import('../events/proto-json.js');

export const historyPath = (folder: string, row?: string): string =>
  join(folder, 'histories', row ? `rows/${row}.json` : 'wave.json');

async function withRowHistories(
  wave: HistoryEvent[],
  read: (row: string) => Promise<HistoryEvent[]>,
): Promise<Histories> {
  const rows = foldWave(journalOf(wave)).rows.map(async ({ spec }) => [spec.id, await read(spec.id)] as const);
  return { wave, rows: new Map(await Promise.all(rows)) };
}

export async function fetchHistories(client: Client, project: string, name: string): Promise<Histories> {
  const wave = await fetchWholeEvents(client, waveId(project, name));
  if (!wave) throw new WaveError(`Temporal no longer has the history of wave ${name}.`);
  return withRowHistories(wave, async (row) => (await fetchWholeEvents(client, rowId(project, name, row))) ?? []);
}

/** Saves the histories in Temporal's JSON form, which Temporal's own tools read too. */
export async function saveHistories(folder: string, { wave, rows }: Histories): Promise<void> {
  const { historyToJSON } = await protoJson();
  for (const [row, events] of [[undefined, wave] as const, ...rows]) {
    await saveJson(historyPath(folder, row), JSON.parse(historyToJSON({ events })));
  }
}

async function loadHistory(path: string): Promise<HistoryEvent[]> {
  const json = await loadJson<object>(path);
  if (!json) throw new WaveError(`${path} is missing.`);
  return (await protoJson()).historyFromJSON({ events: [], ...json }).events ?? [];
}

export async function loadHistories(folder: string): Promise<Histories> {
  return withRowHistories(await loadHistory(historyPath(folder)), (row) => loadHistory(historyPath(folder, row)));
}

export const rowJournal = (events: readonly HistoryEvent[] = []): Journal<unknown, RowEntry> | null =>
  events.length ? journalOf(events) : null;

export function foldHistories({ wave, rows }: Histories): Spine {
  const spine = foldWave(journalOf(wave));
  return {
    ...spine,
    rows: spine.rows.map(({ spec }) => foldRow(spec, rowJournal(rows.get(spec.id)), spine.terminated)),
  };
}
