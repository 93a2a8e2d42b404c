import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Project } from '../../adapters/project/project.js';
import { UsageError } from '../../domain/base/errors.js';
import { NAME_PATTERN } from '../../domain/base/ids.js';
import { naturalOrder } from '../../domain/base/text.js';
import { SERIES_KINDS, type SeriesRecord, shownWaves } from '../../domain/series/state.js';
import { isOver, type Spine } from '../../domain/wave/spine.js';
import { inheritedDisclosures, isArchived } from '../../history/archive/archive.js';
import { readSeries } from '../../history/journals/series.js';
import { findWave, openWaveNames, workflowNames } from '../../history/waves/registry.js';
import { SpineReader } from '../../history/waves/spine-reader.js';
import type { Session } from '../session/service.js';
import { pauseAfter, throughRestarts } from './following.js';

async function readRecord(client: Client, project: Project, name: string): Promise<SeriesRecord | null> {
  const record = await readSeries(client, project.name, name);
  return record?.state.watch ? { ...record, inherited: await inheritedDisclosures(project.root, name) } : record;
}

export async function openSeries(client: Client, project: Project): Promise<SeriesRecord[]> {
  const names = await workflowNames(client, project, [...SERIES_KINDS], 'open');
  const records = await Promise.all(names.map((name) => readRecord(client, project, name)));
  return records.flatMap((record) => (record && !record.state.ended && !record.terminated ? [record] : []));
}

/** The series of that name. With no name, the one that is open. */
export async function findSeries(
  client: Client,
  project: Project,
  name: string | undefined,
): Promise<SeriesRecord | null> {
  if (name !== undefined)
    return NAME_PATTERN.test(name) && !isArchived(project.root, name) ? readRecord(client, project, name) : null;
  const [only, other] = await openSeries(client, project);
  if (!only || other) return null;
  if (!only.state.watch) return only;
  // A watch runs for weeks, so a command with no name is not meant for it while other work is open.
  const own = shownWaves(only);
  return (await openWaveNames(client, project)).every((wave) => own.includes(wave)) ? only : null;
}

/** Null for a series' latest wave while it is journalled and not yet started. */
function startedWave(client: Client, project: Project, name: string): Promise<Spine | null> {
  return findWave(client, project, name).catch((error) => (error instanceof UsageError ? null : Promise.reject(error)));
}

/** Its waves, oldest first. */
export function wavesOf(client: Client, project: Project, record: SeriesRecord): Promise<Spine[]> {
  return new SpineReader(project).read(client, shownWaves(record));
}

/** With a watch's closed waves whose disclosures are still open. */
export function wavesWithOpenEnds(client: Client, project: Project, record: SeriesRecord): Promise<Spine[]> {
  const names = new Set([...(record.inherited ?? []).map(({ wave }) => wave), ...shownWaves(record)]);
  return new SpineReader(project).read(client, [...names].sort(naturalOrder));
}

/** Yields the series and its waves again and again, until the signal aborts. It outlasts a restart of the service. */
export async function* followSeries(
  session: Session,
  project: Project,
  name: string,
  signal: AbortSignal,
): AsyncGenerator<[SeriesRecord, Spine[]]> {
  const reader = new SpineReader(project);
  do {
    const began = performance.now();
    const reading = await throughRestarts(signal, async (): Promise<[SeriesRecord, Spine[]]> => {
      await session.revive();
      const record = (await readRecord(session.client, project, name)) as SeriesRecord;
      return [record, await reader.read(session.client, shownWaves(record))];
    });
    const pause = pauseAfter(began);
    if (reading) yield reading;
    await sleep(pause, undefined, { signal }).catch(() => {});
  } while (!signal.aborted);
}

/**
 * What a name stands for where a command may act on several waves: a series' open ones and its last, or the one
 * wave. Rows are not read.
 */
export async function wavesNamed(client: Client, project: Project, name: string | undefined): Promise<Spine[]> {
  const series = await findSeries(client, project, name);
  if (!series) return [await findWave(client, project, name)];
  const waves: Spine[] = [];
  for (const shown of shownWaves(series)) {
    const wave = await startedWave(client, project, shown);
    if (wave) waves.push(wave);
  }
  return waves.filter((wave, index) => !isOver(wave) || index === waves.length - 1);
}
