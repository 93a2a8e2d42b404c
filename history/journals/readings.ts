// Reading a row's history costs four times as much as asking for its length. So the scribe notes what it read of a large
// wave's rows, and a reader believes such a note for as long as the server says that the history has not grown.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { thisBuild } from '../../adapters/system/build.js';
import { shortDigest } from '../../adapters/system/digest.js';
import { saveJson } from '../../adapters/system/files.js';
import { waveHome } from '../../adapters/system/home.js';
import { readRecord } from '../../adapters/system/records.js';
import { type Build, isSameBuild } from '../../domain/base/build.js';
import type { RowEntry } from '../../domain/row/entries.js';
import type { Spine } from '../../domain/wave/spine.js';
import { describeRun, fetchEvents, runIdOf } from '../events/events.js';
import { type Journal, journalAt } from './journal.js';

interface Reading {
  runId: string;
  events: number;
  journal: Journal<unknown, RowEntry>;
}

/** By workflow id. */
export type Readings = Map<string, Reading>;

type WaveRef = Pick<Spine, 'wave' | 'run'>;

/** A smaller wave is read in an instant. */
const FEWEST_ROWS = 20;

const pathOf = ({ wave, run }: WaveRef): string =>
  join(waveHome(), 'readings', `${shortDigest([wave.project, wave.name, run])}.json`);

export function loadReadings(wave: WaveRef): Readings {
  const noted = readRecord<{ build: Build; readings: [string, Reading][] }>(pathOf(wave));
  return new Map(noted && isSameBuild(noted.build, thisBuild()) ? noted.readings : []);
}

export async function saveReadings(wave: WaveRef, readings: Readings): Promise<void> {
  if (readings.size >= FEWEST_ROWS) await saveJson(pathOf(wave), { build: thisBuild(), readings: [...readings] });
}

export const dropReadings = (wave: WaveRef): Promise<void> => rm(pathOf(wave), { force: true });

/** A row's journal as it is now. `readings` is brought up to date. */
export async function currentJournal(
  client: Client,
  workflowId: string,
  readings: Readings,
): Promise<Reading['journal'] | null> {
  const known = readings.get(workflowId);
  const run = known && (await describeRun(client, workflowId));
  if (known && run?.runId === known.runId && run.historyLength === known.events) return known.journal;
  const events = await fetchEvents(client, workflowId);
  if (!events) return null;
  const journal = await journalAt<unknown, RowEntry>(client, workflowId, events);
  const last = events.at(-1);
  // The server shows the events of a pending workflow task, but may not count them.
  if (!last?.workflowTaskScheduledEventAttributes && !last?.workflowTaskStartedEventAttributes)
    readings.set(workflowId, { runId: runIdOf(events), events: events.length, journal: { ...journal, input: null } });
  return journal;
}
