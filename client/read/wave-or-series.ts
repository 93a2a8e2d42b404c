// Most commands take a NAME that stands for one wave, or for a series of waves: a campaign, a war room or a watch.
// `findWaveOrSeries` settles which it is, once, and the command then reads and signals it through one interface. All
// that this folder reports is computed from Temporal's histories, so reading needs the server and no Temporal worker.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { union } from 'es-toolkit';
import type { Project } from '../../adapters/project/project.js';
import { thisBuild } from '../../adapters/system/build.js';
import { isNewer, needsUpgrade } from '../../domain/base/build.js';
import { UsageError } from '../../domain/base/errors.js';
import type { Receipt } from '../../domain/base/journal.js';
import { naturalOrder } from '../../domain/base/text.js';
import { type SeriesRecord, shownWaves } from '../../domain/series/state.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import type { Settings } from '../../domain/task/settings.js';
import { seriesStatus } from '../../domain/views/series-status.js';
import { statusOf, type WaveStatus } from '../../domain/views/status.js';
import { judgeControl } from '../../domain/wave/control.js';
import type { Control } from '../../domain/wave/signals.js';
import { boardOf, flagsNow, isOver, type Spine } from '../../domain/wave/spine.js';
import { readSeries } from '../../history/journals/series.js';
import { readWave, withRows } from '../../history/journals/spine.js';
import { findWave, lookUpWave } from '../../history/waves/registry.js';
import { SpineReader } from '../../history/waves/spine-reader.js';
import { refuseIf } from '../session/requests.js';
import { type Session, withServer } from '../session/service.js';
import { followSpine, pauseAfter, throughRestarts } from './following.js';
import { findSeries, readSeriesRecord, wavesOf } from './series.js';

/** A wave or a series at one moment. `spines` are its waves with their rows, oldest first. */
interface Snapshot {
  spines: Spine[];
  status: WaveStatus;
}

export interface WaveOrSeries {
  readonly name: string;
  /** The command line's choices at the start. A draft has none yet. */
  readonly flags: Settings['flags'] | undefined;
  /** The full record. For a watch, that includes the closed waves whose disclosures are still open. */
  read(client: Client): Promise<Snapshot>;
  /** Yields now, and whenever something may have changed, until the signal aborts. Outlasts a service restart. */
  follow(session: Session, signal: AbortSignal): AsyncGenerator<Snapshot>;
  /** The waves that a command acts on, without their rows: the one wave, or a series' open waves and its last. */
  currentWaves(client: Client): Promise<Spine[]>;
  /** The waves whose disclosures can still be settled, with their rows. */
  wavesToDispose(client: Client): Promise<Spine[]>;
  /** Throws the refusal that the control would get, so that none is sent in vain. */
  requireAccepts(client: Client, control: Control): Promise<void>;
  /** The rows whose agents a resume must check, if any. `rows` is null where the rows are not known ahead. */
  agentsToCheck(
    client: Client,
    budgetUsd?: number,
  ): Promise<{ rows: RowSpec[] | null; flags: Settings['flags'] } | null>;
  /** What has become of the requests sent so far. `isStill` says that a cancel has taken its full effect. */
  readReceipts(client: Client): Promise<{ receipts: readonly Receipt[]; isStill: boolean } | undefined>;
}

/** Refuses a wave that has ended, or that a later build of Wave runs. */
export function requireOpen(spine: Spine): Spine {
  const { wave, build } = spine;
  if (isOver(spine)) throw new UsageError(`Wave ${wave.name} has ended, and takes no more decisions.`);
  if (isNewer(build, thisBuild())) throw new UsageError(needsUpgrade(`Wave ${wave.name}`, build.version));
  return spine;
}

/** The open wave that a name means, with its rows. */
export function readOpenWave(project: Project, name: string | undefined): Promise<Spine> {
  return withServer(project, async (client) => withRows(client, requireOpen(await findWave(client, project, name))));
}

/** Throws the refusal that the wave would give. The spine must have its rows. */
export function requireAccepted(spine: Spine, control: Control): void {
  refuseIf(judgeControl(spine.view, spine.wave.name, boardOf(spine), control));
}

export function requireOpenSeries({ identity, state, terminated }: SeriesRecord): void {
  if (state.ended || terminated) throw new UsageError(`${identity.name} has ended, and takes no more decisions.`);
}

export function asWave(found: Spine): WaveOrSeries {
  const { project, name } = found.wave;
  const snapshotOf = (spine: Spine): Snapshot => ({ spines: [spine], status: statusOf(spine, Date.now()) });
  return {
    name,
    flags: found.settings?.flags,
    read: async (client) => snapshotOf(await withRows(client, found)),
    async *follow(session, signal) {
      for await (const spine of followSpine(session, await withRows(session.client, found), signal))
        yield snapshotOf(spine);
    },
    currentWaves: async () => [found],
    wavesToDispose: async (client) => [await withRows(client, found)],
    requireAccepts: async (client, control) => requireAccepted(await withRows(client, requireOpen(found)), control),
    agentsToCheck: async (_, budgetUsd) => ({ rows: found.plan.rows, flags: flagsNow(found, budgetUsd) }),
    async readReceipts(client) {
      const view = (await readWave(client, project, name))?.view;
      return view && { receipts: view.receipts, isStill: Boolean(view.settled) };
    },
  };
}

export function asSeries(project: Project, found: SeriesRecord): WaveOrSeries {
  const { name } = found.identity;
  const snapshotOf = (record: SeriesRecord, spines: Spine[]): Snapshot => ({
    spines,
    status: seriesStatus(record, spines, Date.now()),
  });
  const series: WaveOrSeries = {
    name,
    flags: found.flags,
    async read(client) {
      const names = union(found.inherited?.map(({ wave }) => wave) ?? [], shownWaves(found));
      return snapshotOf(found, await new SpineReader(project).read(client, names.sort(naturalOrder)));
    },
    async *follow(session, signal) {
      const reader = new SpineReader(project);
      do {
        const began = performance.now();
        const snapshot = await throughRestarts(signal, async () => {
          await session.revive();
          const record = (await readSeriesRecord(session.client, project, name)) as SeriesRecord;
          return snapshotOf(record, await reader.read(session.client, shownWaves(record)));
        });
        const pause = pauseAfter(began);
        if (snapshot) yield snapshot;
        await sleep(pause, undefined, { signal }).catch(() => {});
      } while (!signal.aborted);
    },
    async currentWaves(client) {
      const waves: Spine[] = [];
      for (const shown of shownWaves(found)) {
        // A series journals its next wave a moment before it starts it.
        const wave = await lookUpWave(client, project, shown);
        if (wave) waves.push(wave);
      }
      return waves.filter((wave) => !isOver(wave) || wave === waves.at(-1));
    },
    async wavesToDispose(client) {
      if (found.state.watch) return (await series.read(client)).spines;
      return Promise.all((await series.currentWaves(client)).map((wave) => withRows(client, wave)));
    },
    requireAccepts: async () => requireOpenSeries(found),
    async agentsToCheck(client, given) {
      const budgetUsd = given ?? found.state.budgetUsd;
      if (budgetUsd === null) return null;
      const rows = found.state.watch ? null : ((await wavesOf(client, project, found)).at(-1)?.plan.rows ?? []);
      return { rows, flags: { ...found.flags, budgetUsd } };
    },
    async readReceipts(client) {
      const state = (await readSeries(client, project.name, name))?.state;
      return state && { receipts: state.receipts, isStill: state.ended !== null };
    },
  };
  return series;
}

/** With no name, the one series or wave that is open. */
export async function findWaveOrSeries(client: Client, project: Project, name?: string): Promise<WaveOrSeries> {
  const series = await findSeries(client, project, name);
  return series ? asSeries(project, series) : asWave(await findWave(client, project, name));
}

/** The waves that a name stands for in a command that acts on each of them. Their rows are not read. */
export function wavesNamed(project: Project, name: string | undefined): Promise<Spine[]> {
  return withServer(project, async (client) => (await findWaveOrSeries(client, project, name)).currentWaves(client));
}
