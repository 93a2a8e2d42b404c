import { join } from 'node:path';
import { isAlive } from '../adapters/processes/processes.js';
import { checkoutHome, waveHome } from '../adapters/system/home.js';
import { UsageError } from '../domain/errors.js';
import { builtFile, namesIn, secureHome } from './files.js';
import { fingerprint } from './fingerprint.js';
import { launch, type Progress, startFailure } from './launch.js';
import { ensureServer } from './server.js';
import { claim, type Holder, holdsWithin, lastHolder, livingHolder, markReady, stop } from './slot.js';
import type { Target } from './target.js';

/** What a Temporal worker serves. */
export interface Duty {
  root: string;
  project: string;
  target: Target;
  /** It takes rows of waves that other checkouts started. */
  sharesRows?: boolean;
}

interface Details {
  project: string;
  address: string;
  namespace: string;
  embedded: boolean;
  foreground: boolean;
  fingerprint: string;
}

const slotIn = (checkoutFolder: string): string => join(checkoutFolder, 'worker');
const slotOf = (root: string): string => slotIn(checkoutHome(root));

async function detailsOf({ project, target }: Duty, foreground: boolean): Promise<Details> {
  const { address, namespace, embedded } = target;
  return { project, address, namespace, embedded, foreground, fingerprint: await fingerprint(target) };
}

function serves({ details }: Holder<Details>, { project, target }: Duty): boolean {
  return details.project === project && details.address === target.address && details.namespace === target.namespace;
}

/** Null also for a Temporal worker that polls another server or project: it does nothing for this one. */
export async function workerPid(duty: Duty): Promise<number | null> {
  const worker = await livingHolder<Details>(slotOf(duty.root));
  return worker && serves(worker, duty) ? worker.pid : null;
}

async function mustReplace(
  worker: Holder<Details>,
  duty: Duty,
  current: boolean,
  progress: Progress,
): Promise<boolean> {
  if (!serves(worker, duty)) return true;
  if (!current || worker.details.fingerprint === (await fingerprint(duty.target))) return false;
  if (!worker.details.foreground) return true;
  progress(`\`wave worker\` (pid ${worker.pid}) has another build or environment. Restart it to use this one.`);
  return false;
}

async function launchWorker(duty: Duty, previous: Holder | null, progress: Progress): Promise<void> {
  const { root, project, target } = duty;
  await secureHome(waveHome());
  // The server may have died since it was found, and a Temporal worker cannot start without it.
  if (target.embedded) await ensureServer(waveHome(), progress);
  const launched = await launch({
    slot: slotOf(root),
    previous,
    details: await detailsOf(duty, false),
    command: [process.execPath, builtFile('worker/main.js'), root, project, target.address],
    cwd: root,
    env: { ...process.env, WAVE_HOME: waveHome() },
  });
  if (launched) progress('Starting the Temporal worker…');
}

/** False if it died first. */
async function becomesReady(slot: string, worker: Holder): Promise<boolean> {
  const isOver = async (): Promise<boolean> => !(await isAlive(worker)) || (await lastHolder(slot))?.ready === true;
  if (await holdsWithin(60, isOver)) return isAlive(worker);
  await stop(worker);
  throw await startFailure('The Temporal worker', slot);
}

/** Starts the checkout's Temporal worker if none serves it. With `current`, an outdated one is replaced too. */
export async function ensureWorker(duty: Duty, current: boolean, progress: Progress): Promise<number> {
  const slot = slotOf(duty.root);
  for (let tries = 0; tries < 3; tries++) {
    let worker = await lastHolder<Details>(slot);
    // Only on the first try, or two commands with different environments would keep ending each other's.
    if (worker && (await isAlive(worker)) && (await mustReplace(worker, duty, current && tries === 0, progress))) {
      progress('Stopping the outdated Temporal worker; running agents go on…');
      await stop(worker);
    }
    if (!worker || !(await isAlive(worker))) {
      await launchWorker(duty, worker, progress);
      worker = await livingHolder<Details>(slot);
    }
    if (worker && serves(worker, duty) && (worker.ready || (await becomesReady(slot, worker)))) return worker.pid;
  }
  throw await startFailure('The Temporal worker', slot);
}

/** Makes this process the checkout's Temporal worker, in place of one in the background. */
export async function takeOver(duty: Duty): Promise<void> {
  const slot = slotOf(duty.root);
  await secureHome(waveHome());
  const previous = await lastHolder<Details>(slot);
  if (previous?.details.foreground && (await isAlive(previous))) {
    throw new UsageError(`\`wave worker\` already runs for this checkout (pid ${previous.pid}). Stop it first.`);
  }
  if (previous) await stop(previous);
  if (!(await claim(slot, previous, process.pid, await detailsOf(duty, true)))) await takeOver(duty);
}

/** Called by the Temporal worker itself, once it polls. */
export async function announceReady(root: string): Promise<void> {
  const worker = await lastHolder(slotOf(root));
  if (worker?.pid === process.pid) await markReady(slotOf(root), worker);
}

/** Stops this checkout's Temporal worker, and those of all others that use the embedded server. Returns their pids. */
export async function stopWorkers(root: string, embeddedToo: boolean): Promise<number[]> {
  const checkouts = join(waveHome(), 'checkouts');
  const stopped = (await namesIn(checkouts)).map(async (name) => {
    const slot = slotIn(join(checkouts, name));
    const worker = await lastHolder<Details>(slot);
    const concerned = worker && (slot === slotOf(root) || (embeddedToo && worker.details.embedded));
    return concerned && (await stop(worker)) ? [worker.pid] : [];
  });
  return (await Promise.all(stopped)).flat();
}
