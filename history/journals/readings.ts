// Reading a history costs many times as much as asking for its length. So what was read of a large wave and its rows is
// noted, and a reader believes such a note for as long as the server says that the history has not grown.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { thisBuild } from '../../adapters/system/build.js';
import { shortDigest } from '../../adapters/system/digest.js';
import { saveJson } from '../../adapters/system/files.js';
import { waveHome } from '../../adapters/system/home.js';
import { readRecord } from '../../adapters/system/records.js';
import { type Build, isSameBuild } from '../../domain/base/build.js';
import type { WaveIdentity } from '../../domain/wave/input.js';
import { extentOf, fetchEvents, runIdOf } from '../events/events.js';
import { type Journal, journalAt } from './journal.js';

interface Reading {
  runId: string;
  events: number;
  journal: Journal<unknown, unknown>;
}

/** By workflow id. */
export type Readings = Map<string, Reading>;

type WaveRef = Pick<WaveIdentity, 'project' | 'name'>;

/** A smaller wave is read in an instant. */
const FEWEST_ROWS = 20;

const pathOf = ({ project, name }: WaveRef): string =>
  join(waveHome(), 'readings', `${shortDigest([project, name])}.json`);

export function loadReadings(wave: WaveRef): Readings {
  const noted = readRecord<{ build: Build; readings: [string, Reading][] }>(pathOf(wave));
  return new Map(noted && isSameBuild(noted.build, thisBuild()) ? noted.readings : []);
}

export async function saveReadings(wave: WaveRef, readings: Readings): Promise<void> {
  if (readings.size >= FEWEST_ROWS) await saveJson(pathOf(wave), { build: thisBuild(), readings: [...readings] });
}

export const dropReadings = (wave: WaveRef): Promise<void> => rm(pathOf(wave), { force: true });

/** A wave's or a row's journal as it is now. `readings` is brought up to date. */
export async function currentJournal<Input, Entry>(
  client: Client,
  workflowId: string,
  readings: Readings,
): Promise<Journal<Input, Entry> | null> {
  const known = readings.get(workflowId);
  const now = known && (await extentOf(client, workflowId));
  if (known && now?.runId === known.runId && now.events === known.events) return known.journal as Journal<Input, Entry>;
  const events = await fetchEvents(client, workflowId);
  if (!events) return null;
  const journal = await journalAt<Input, Entry>(client, workflowId, events);
  const last = events.at(-1);
  // The server shows the events of a pending workflow task, but may not count them.
  if (last?.workflowTaskScheduledEventAttributes || last?.workflowTaskStartedEventAttributes) return journal;
  // A row's input is in its wave's plan too.
  const noted = journal.type === 'row' ? { ...journal, input: null } : journal;
  readings.set(workflowId, { runId: runIdOf(events), events: events.length, journal: noted });
  return journal;
}
