import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Project } from '../../adapters/project/project.js';
import { UsageError } from '../../domain/errors.js';
import { NAME_PATTERN } from '../../domain/ids.js';
import { type SeriesRecord, waveOfSeries } from '../../domain/series/state.js';
import type { Spine } from '../../domain/wave/spine.js';
import { isArchived } from '../../history/archive.js';
import { findWave, workflowNames } from '../../history/registry.js';
import { readSeries } from '../../history/series.js';
import { withRows } from '../../history/spine.js';
import { isOutage } from '../following.js';
import type { Session } from '../service.js';

const TICK = 400;
const MOST_FAILURES = 60;

export async function openSeries(client: Client, project: Project): Promise<SeriesRecord[]> {
  const names = await workflowNames(client, project, ['campaign', 'room'], 'open');
  const records = await Promise.all(names.map((name) => readSeries(client, project.name, name)));
  return records.flatMap((record) => (record && !record.state.ended && !record.terminated ? [record] : []));
}

/** The series of that name. With no name, the one that is open. */
export async function findSeries(
  client: Client,
  project: Project,
  name: string | undefined,
): Promise<SeriesRecord | null> {
  if (name !== undefined)
    return NAME_PATTERN.test(name) && !isArchived(project.root, name) ? readSeries(client, project.name, name) : null;
  const [only, other] = await openSeries(client, project);
  return other ? null : (only ?? null);
}

/** Null for a series' latest wave while it is journalled and not yet started. */
function startedWave(client: Client, project: Project, name: string): Promise<Spine | null> {
  return findWave(client, project, name).catch((error) => (error instanceof UsageError ? null : Promise.reject(error)));
}

/** Its waves, oldest first. `known` holds earlier readings, of which the closed ones are kept. */
export async function wavesOf(
  client: Client,
  project: Project,
  { identity, state }: SeriesRecord,
  known: readonly Spine[] = [],
): Promise<Spine[]> {
  const spines: Spine[] = [];
  for (let number = 1; number <= state.waves; number++) {
    const earlier = known[number - 1];
    const isOld = earlier && number < known.length && number < state.waves && earlier.view.settled;
    const wave = isOld ? earlier : await startedWave(client, project, waveOfSeries(identity.name, number));
    if (wave) spines.push(isOld ? wave : await withRows(client, wave));
  }
  return spines;
}

/** Yields the series and its waves again and again, until the signal aborts. It outlasts a restart of the service. */
export async function* followSeries(
  session: Session,
  project: Project,
  name: string,
  signal: AbortSignal,
): AsyncGenerator<[SeriesRecord, Spine[]]> {
  let [spines, failures] = [[] as Spine[], 0];
  do {
    try {
      await session.revive();
      const record = (await readSeries(session.client, project.name, name)) as SeriesRecord;
      // At rest, an earlier wave may be what moves.
      spines = await wavesOf(session.client, project, record, record.state.running ? spines : []);
      failures = 0;
      yield [record, spines];
    } catch (error) {
      if (!isOutage(error) || ++failures > MOST_FAILURES) throw error;
    }
    await sleep(TICK);
  } while (!signal.aborted);
}

/** What a name stands for where a command may act on several waves: a series' open ones, or the one wave. Rows are not read. */
export async function wavesNamed(client: Client, project: Project, name: string | undefined): Promise<Spine[]> {
  const series = await findSeries(client, project, name);
  if (!series) return [await findWave(client, project, name)];
  const waves: Spine[] = [];
  for (let number = 1; number <= series.state.waves; number++) {
    const wave = await startedWave(client, project, waveOfSeries(series.identity.name, number));
    if (wave) waves.push(wave);
  }
  return waves.filter(
    ({ view, terminated }, index) => (view.status !== 'closed' && !terminated) || index === waves.length - 1,
  );
}
