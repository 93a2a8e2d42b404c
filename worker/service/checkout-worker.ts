// Each checkout has one Temporal worker in the background, which commands start when they need it and replace when it
// has an older build or another environment. Agents outlive it, so a replacement loses no work. With no terminal open,
// upkeep.ts and watchdog.ts bring it and the server back after a crash, and login-files.ts after a reboot.

import { isAlive } from '../../adapters/processes/processes.js';
import { thisBuild } from '../../adapters/system/build.js';
import { hasLeft, recordCheckout } from '../../adapters/system/checkout-identity.js';
import { waveHome } from '../../adapters/system/home.js';
import { isNewer, isSameBuild, needsUpgrade } from '../../domain/base/build.js';
import { UsageError, WaveError } from '../../domain/base/errors.js';
import { builtFile, secureHome } from '../home/files.js';
import { launch, noProgress, type Progress, startFailure } from '../home/launch.js';
import { claim, type Holder, holdsWithin, lastHolder, livingHolder, stop } from '../home/slot.js';
import { markUnwanted, markWanted, requireWanted, type WorkerDetails, workerSlot } from '../home/worker-slot.js';
import { ensureServer } from '../server/server.js';
import type { TemporalTarget } from '../server/target.js';
import { fingerprint } from './fingerprint.js';

/** What a Temporal worker serves. */
export interface ServedCheckout {
  root: string;
  project: string;
  target: TemporalTarget;
  /** Whether the Temporal worker takes rows of waves that other checkouts started. */
  sharesRows?: boolean;
}

async function detailsOf({ project, target }: ServedCheckout, foreground: boolean): Promise<WorkerDetails> {
  const { address, namespace, embedded } = target;
  const build = thisBuild();
  return { project, address, namespace, embedded, foreground, build, fingerprint: await fingerprint(target) };
}

function serves({ details }: Holder<WorkerDetails>, { project, target }: ServedCheckout): boolean {
  return details.project === project && details.address === target.address && details.namespace === target.namespace;
}

/** Null also for a Temporal worker that polls another server or project: it does nothing for this one. */
export async function workerPid(served: ServedCheckout): Promise<number | null> {
  const worker = await livingHolder<WorkerDetails>(workerSlot(served.root));
  return worker && serves(worker, served) ? worker.pid : null;
}

/** The address for Temporal's CLI. On the embedded server's own port, a signal would be taken for someone else's. */
export async function ownersAddress({ root, target }: ServedCheckout): Promise<string> {
  const socket = target.embedded && (await livingHolder<WorkerDetails>(workerSlot(root)))?.details.socket;
  return socket ? `unix://${socket}` : target.address;
}

/**
 * What a living Temporal worker must have in order to stay: nothing, this build, or also this command's environment.
 */
export type Demand = 'any' | 'this-build' | 'current';

export async function runsThisBuild({ root }: ServedCheckout): Promise<boolean> {
  const build = (await livingHolder<WorkerDetails>(workerSlot(root)))?.details.build;
  return build !== undefined && isSameBuild(build, thisBuild());
}

async function mustReplace(
  worker: Holder<WorkerDetails>,
  served: ServedCheckout,
  demand: Demand,
  progress: Progress,
): Promise<boolean> {
  if (!serves(worker, served)) return true;
  if (demand === 'any') return false;
  const { build, foreground } = worker.details;
  if (build && isNewer(build, thisBuild()))
    throw new UsageError(needsUpgrade("This checkout's open work", build.version));
  if (!build || !isSameBuild(build, thisBuild())) {
    if (!foreground) return true;
    throw new UsageError(`\`wave worker\` (pid ${worker.pid}) runs an older build of Wave. Restart it, and try again.`);
  }
  if (demand !== 'current' || worker.details.fingerprint === (await fingerprint(served.target))) return false;
  if (!foreground) return true;
  progress(`\`wave worker\` (pid ${worker.pid}) has another build or environment. Restart it to use this one.`);
  return false;
}

/** Records where the checkout is, and mends its worktrees if it has moved. Agents may be at work in them. */
async function registerCheckout(root: string): Promise<void> {
  await secureHome(waveHome());
  if (hasLeft(root)) throw new WaveError(`The checkout is no longer in ${root}. Run the command where it is now.`);
  recordCheckout(root);
  // Commands that only read have no other use for all that makes worktrees.
  await (await import('../../adapters/worktrees/make/worktrees.js')).repairWorktrees(root);
}

async function launchWorker(
  served: ServedCheckout,
  previous: Holder | null,
  progress: Progress,
  onClaimed: (holder: Holder) => void,
): Promise<void> {
  const { root, project, target } = served;
  await registerCheckout(root);
  const launched = await launch({
    slot: workerSlot(root),
    previous,
    details: await detailsOf(served, false),
    // The flag saves 50 MB of young garbage.
    command: [process.execPath, '--max-semi-space-size=4', builtFile('worker/main.js'), root, project, target.address],
    cwd: root,
    env: { ...process.env, WAVE_HOME: waveHome() },
    onClaimed,
  });
  if (launched) progress('Starting the Temporal worker…');
}

/** Waits until the Temporal worker is ready. False if it died first. */
async function becomesReady(slot: string, worker: Holder): Promise<boolean> {
  const isOver = async (): Promise<boolean> => !(await isAlive(worker)) || (await lastHolder(slot))?.ready === true;
  if (await holdsWithin(60, isOver)) return isAlive(worker);
  await stop(worker);
  throw await startFailure('The Temporal worker', slot);
}

/** Starts the checkout's Temporal worker if none serves it, and replaces one that does not meet the demand. */
export async function ensureWorker(served: ServedCheckout, demand: Demand, progress: Progress): Promise<number> {
  const slot = workerSlot(served.root);
  let dismissed = false;
  for (let tries = 0; tries < 3; tries++) {
    let worker = await lastHolder<WorkerDetails>(slot);
    // Only the first try makes demands, or two commands with different environments would keep ending each other's.
    const demanded = tries === 0 ? demand : 'any';
    if (worker && (await isAlive(worker)) && (await mustReplace(worker, served, demanded, progress))) {
      progress('Stopping the outdated Temporal worker; running agents go on…');
      // Without this, the watchdog would bring the Temporal worker back with the old environment.
      markUnwanted(slot);
      dismissed = true;
      await stop(worker);
    }
    if (!worker || !(await isAlive(worker))) {
      // The server may have died since it was found, and a Temporal worker cannot start without it.
      if (served.target.embedded) await ensureServer(waveHome(), progress);
      await launchWorker(served, worker, progress, ({ turn }) => markWanted(slot, turn));
      worker = await livingHolder<WorkerDetails>(slot);
    }
    if (!worker || !serves(worker, served) || !(worker.ready || (await becomesReady(slot, worker)))) continue;
    // Another command may have replaced the worker first, and then this command's `markUnwanted` came after its start.
    if (dismissed) markWanted(slot, worker.turn);
    return worker.pid;
  }
  throw await startFailure('The Temporal worker', slot);
}

/** Tries once to replace a Temporal worker that died. If a command has started one meanwhile, that stays. */
export async function restartWorker(served: ServedCheckout, endedTurn: number): Promise<void> {
  const slot = workerSlot(served.root);
  const previous = await lastHolder(slot);
  if (!previous || !(await isAlive(previous)))
    await launchWorker(served, previous, noProgress, () => requireWanted(slot, endedTurn));
  const worker = await livingHolder(slot);
  if (!worker || !(await becomesReady(slot, worker))) throw await startFailure('The Temporal worker', slot);
}

/** Makes this process the checkout's Temporal worker, in place of one in the background. */
export async function takeOver(served: ServedCheckout): Promise<void> {
  const slot = workerSlot(served.root);
  await registerCheckout(served.root);
  const previous = await lastHolder<WorkerDetails>(slot);
  if (previous?.details.foreground && (await isAlive(previous))) {
    throw new UsageError(`\`wave worker\` already runs for this checkout (pid ${previous.pid}). Stop it first.`);
  }
  markUnwanted(slot);
  if (previous) await stop(previous);
  const self = await claim(slot, previous, process.pid, await detailsOf(served, true));
  if (self) markWanted(slot, self.turn);
  else await takeOver(served);
}
