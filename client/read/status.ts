import type { Project } from '../../adapters/project/project.js';
import { type LowDisk, lowDisk } from '../../adapters/system/disk.js';
import { waveHome } from '../../adapters/system/home.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { WaveError } from '../../domain/base/errors.js';
import type { Crash } from '../../domain/views/crashes.js';
import { renderSpine } from '../../domain/views/documents/spine.js';
import { seriesStatus } from '../../domain/views/series-status.js';
import { type RowStatus, statusOf, type WaveStatus } from '../../domain/views/status.js';
import type { Spine } from '../../domain/wave/spine.js';
import { hostsBehind } from '../../history/events/hosts.js';
import { readSpines } from '../../history/waves/registry.js';
import { readCrashes } from '../../worker/service/crashes.js';
import { type Need, type Session, withServer, withSession } from '../session/service.js';
import { openSeries } from './series.js';
import { findWaveOrSeries } from './wave-or-series.js';

/** The spine's status, with what history cannot know. */
export interface Status extends WaveStatus {
  rows: (RowStatus & { lastAction: string | null })[];
  /** False if no Temporal worker serves this checkout. */
  workerAlive: boolean;
  /** The deaths of the server and of this checkout's Temporal worker since the wave was made, oldest first. */
  crashes: Crash[];
  /** Set while no agent or check starts on this machine, because a disk is nearly full. */
  lowDisk: LowDisk | null;
}

export interface WatchOptions {
  /** Called with each reading, whether or not it has changed. */
  onStatus?: (status: Status) => void;
  /** Stops the watching. The wave goes on. */
  signal?: AbortSignal;
  progress?: (text: string) => void;
}

/** One failed workflow task is retried at once. A task that still fails after this long will not recover. */
const FAULT_PATIENCE = 5000;

/** Adds what only this machine knows. `spines` are the waves whose agents may be running, oldest first. */
async function withMachineFacts(
  { root }: Project,
  { service, client }: Session,
  spines: readonly Spine[],
  status: WaveStatus,
): Promise<Status> {
  const spine = spines.at(-1);
  const rows = status.rows.map(async (row) => {
    const running = row.runs.findLast(({ endedAt }) => row.active && endedAt === null);
    const own = row.active && spines.findLast((wave) => wave.rows.some(({ spec }) => spec.id === row.id));
    if (!own) return { ...row, lastAction: null };
    const { runs } = placeOf(root, { wave: own.wave.name, run: own.run, row: row.id });
    // It loads the code of every agent CLI, which a wave at rest can do without.
    const { currentAction } = await import('./logs.js');
    return { ...row, lastAction: await currentAction(runs, running?.key) };
  });
  const since = spine && status.status !== 'closed' ? spine.createdAt : Number.POSITIVE_INFINITY;
  const crashes = readCrashes(root).filter(({ diedAt }) => diedAt >= since);
  return {
    ...status,
    notices: [...status.notices, ...(spine ? await hostsBehind(client, spine) : [])],
    rows: await Promise.all(rows),
    workerAlive: service.workerPid !== null,
    crashes,
    lowDisk: status.finished ? null : lowDisk([waveHome(), root]),
  };
}

/** Reads the status once. With no name, that of the one open wave or series. */
export function waveStatus(project: Project, name?: string): Promise<Status> {
  return follow(project, name, 'server', {}, () => true);
}

/** The full record. A series has a spine for each of its waves. */
export function waveSpine(
  project: Project,
  name?: string,
): Promise<{ spines: Spine[]; status: WaveStatus; markdown: string }> {
  return withServer(project, async (client) => {
    const { spines, status } = await (await findWaveOrSeries(client, project, name)).read(client);
    return { spines, status, markdown: spines.map((spine) => renderSpine(spine)).join('\n') };
  });
}

export function listWaves(project: Project): Promise<WaveStatus[]> {
  return withServer(project, async (client) => {
    const spines = await readSpines(client, project, 'all');
    const ofSeries = (await openSeries(client, project)).map((record) => {
      const own = spines.filter(({ wave }) => wave.parent === record.identity.name);
      return seriesStatus(record, own, Date.now());
    });
    return [...spines.map((spine) => statusOf(spine, Date.now())), ...ofSeries];
  });
}

function follow(
  project: Project,
  name: string | undefined,
  need: Need,
  options: WatchOptions,
  done: (status: Status) => boolean,
): Promise<Status> {
  const { onStatus, progress, signal = new AbortController().signal } = options;
  return withSession(project, { need, progress }, async (session) => {
    const followed = await findWaveOrSeries(session.client, project, name);
    let status: Status | undefined;
    for await (const snapshot of followed.follow(session, signal)) {
      status = await withMachineFacts(project, session, snapshot.spines, snapshot.status);
      onStatus?.(status);
      if (done(status)) break;
    }
    if (!status) throw new WaveError('It was interrupted before the wave could be read.');
    return status;
  });
}

/**
 * Follows the wave until it settles or `until` holds, a workflow task keeps failing, or the signal aborts. Revives a
 * dead Temporal worker.
 */
export function waitForWave(
  project: Project,
  name?: string,
  options: WatchOptions & { until?: (status: Status) => boolean } = {},
): Promise<Status> {
  let healthyAt = Date.now();
  return follow(project, name, 'worker', options, (status) => {
    if (!status.fault) healthyAt = Date.now();
    return (options.until?.(status) ?? status.settled) || Date.now() - healthyAt > FAULT_PATIENCE;
  });
}

/** Follows the wave until it is over or the signal aborts, through any stops. Starts no Temporal worker. */
export function watchWave(project: Project, name: string | undefined, options: WatchOptions): Promise<Status> {
  const isOver = ({ settled, finished, status, fault }: Status): boolean =>
    settled && (finished || status === 'closed' || fault !== null);
  return follow(project, name, 'server', options, isOver);
}
