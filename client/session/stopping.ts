import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Project } from '../../adapters/project/project.js';
import { rootOfCheckout } from '../../adapters/system/checkout-identity.js';
import { waveHome } from '../../adapters/system/home.js';
import { statusOf } from '../../domain/views/status.js';
import { readSpines } from '../../history/waves/registry.js';
import { livingHolder } from '../../worker/home/slot.js';
import { embeddedWorkerSlots, stopWorkers, type WorkerDetails, workerSlot } from '../../worker/home/worker-slot.js';
import { runningServer, stopServer, targetOf } from '../../worker/server/server.js';
import { externalTarget, withClient } from '../../worker/server/target.js';
import { refuseInsideRun } from './operator.js';

/** A running wave of another checkout, which stands still without the embedded server. */
export interface HaltedWave {
  /** Null if the server did not say which waves run there. */
  wave: string | null;
  /** The checkout's path, or its project's name if the path is not on record. */
  repository: string;
}

export interface Stopped {
  serverPid: number | null;
  workerPids: number[];
  halted: HaltedWave[];
}

export interface StopOptions {
  /** Stops only this checkout's Temporal worker. */
  here?: boolean;
  /** Asked before other checkouts' waves are halted. With a no, those waves and the server go on. */
  confirm?: (waves: HaltedWave[]) => Promise<boolean>;
}

/** A server that hangs must still be stoppable. */
const PATIENCE_MS = 10_000;

async function runningWaves(client: Client, root: string, name: string): Promise<string[]> {
  const spines = await readSpines(client, { root, name }, 'open');
  const waves = spines.map((spine) => statusOf(spine, Date.now()));
  return waves.filter(({ settled, status }) => !settled && status !== 'draft').map((wave) => wave.name);
}

async function wavesHaltedIn(slot: string): Promise<HaltedWave[]> {
  const [worker, server] = [await livingHolder<WorkerDetails>(slot), await runningServer(waveHome())];
  if (!worker) return [];
  const root = rootOfCheckout(basename(dirname(slot)));
  const { project } = worker.details;
  const asking = server && withClient(targetOf(server), (client) => runningWaves(client, root ?? slot, project));
  const waves = await Promise.race([asking?.catch(() => null), sleep(PATIENCE_MS, null, { ref: false })]);
  return (waves ?? [null]).map((wave) => ({ wave, repository: root ?? project }));
}

/** Stops this checkout's Temporal worker. If the embedded server is in use, stops it and its other workers too. */
export async function stopService(
  { root }: Pick<Project, 'root'>,
  { here, confirm }: StopOptions = {},
): Promise<Stopped> {
  refuseInsideRun();
  const own = workerSlot(root);
  const stopOwn = async (): Promise<Stopped> => ({ serverPid: null, workerPids: await stopWorkers([own]), halted: [] });
  if (here || externalTarget()) return stopOwn();
  const others = (await embeddedWorkerSlots()).filter((slot) => slot !== own);
  const halted = (await Promise.all(others.map(wavesHaltedIn))).flat();
  if (halted.length > 0 && confirm && !(await confirm(halted))) return stopOwn();
  const workerPids = await stopWorkers([own, ...(await embeddedWorkerSlots())]);
  return { serverPid: await stopServer(waveHome()), workerPids, halted };
}
