// Copies of journals, made before their runs are closed. They are read only if the server has erased such a run
// before its successor could read it.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import pMap from 'p-map';
import { checkoutHome } from '../../adapters/system/checkout-identity.js';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { JOURNAL_VERSION } from '../../domain/base/journal.js';
import { planWith } from '../../domain/wave/additions.js';
import type { Past } from '../../domain/wave/carry.js';
import type { WaveInput } from '../../domain/wave/input.js';
import { type WaveEntry, waveViewOf } from '../../domain/wave/view.js';
import { fetchEvents, runIdOf } from '../events/events.js';
import { fromFormat2 } from '../formats/format-2.js';
import { ErasedError, isWhole, journalOf } from './journal.js';

type Kept = Past<unknown, unknown> & { runId: string; type: string; format?: number };

const pathOf = (root: string, workflowId: string): string =>
  `${join(checkoutHome(root), 'journals', ...workflowId.split('/').slice(1))}.json`;

export async function keptJournal(root: string, workflowId: string): Promise<Kept | null> {
  const kept = await loadJson<Kept>(pathOf(root, workflowId));
  // A copy is in the format of the build that made it, and format 2 did not say so.
  return kept && (kept.format ? kept : { ...kept, ...fromFormat2(kept.type, kept) });
}

async function keepJournal(client: Client, root: string, workflowId: string): Promise<void> {
  const events = await fetchEvents(client, workflowId);
  // A history that is not whole holds nothing newer than the last copy.
  if (!events || !isWhole(events)) return;
  await saveJson(pathOf(root, workflowId), { ...journalOf(events), runId: runIdOf(events), format: JOURNAL_VERSION });
}

/** Copies the workflow's own journal and, for a wave, those of its rows. */
export async function keepJournals(client: Client, root: string, workflowId: string): Promise<void> {
  await keepJournal(client, root, workflowId);
  const kept = (await keptJournal(root, workflowId)) as Past<Partial<WaveInput>, WaveEntry> | null;
  const { plan, leftOut = [] } = kept?.input ?? {};
  const rows = plan ? [...planWith(plan, waveViewOf(kept?.entries ?? [])).rows, ...leftOut] : [];
  await pMap(rows, ({ id }) => keepJournal(client, root, `${workflowId}/${id}`), { concurrency: 8 });
}

export async function dropKeptJournals(root: string, workflowId: string): Promise<void> {
  const path = pathOf(root, workflowId);
  for (const kept of [path, path.replace(/\.json$/, '')]) await rm(kept, { recursive: true, force: true });
}

/** What `reading` gives or, if that has been erased, the copy. */
export async function orKept<Input, Entry>(
  root: string,
  workflowId: string,
  reading: Promise<Past<Input, Entry>>,
): Promise<Past<Input, Entry>> {
  try {
    return await reading;
  } catch (error) {
    const kept = error instanceof ErasedError && ((await keptJournal(root, workflowId)) as Past<Input, Entry> | null);
    if (!kept) throw error;
    return { ...kept, unhandled: [...kept.unhandled, ...error.signals] };
  }
}
