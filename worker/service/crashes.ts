import { join } from 'node:path';
import { notify } from '../../adapters/project/notify.js';
import { openProject } from '../../adapters/project/project.js';
import { checkoutHome } from '../../adapters/system/checkout-identity.js';
import { readRecord } from '../../adapters/system/records.js';
import { type Crash, crashNotice, nextCrash } from '../../domain/views/crashes.js';
import { replaceFile } from '../home/files.js';
import { holdsWithin } from '../home/slot.js';

const MOST_KEPT = 100;
const PAUSE_MS = 250;

const crashesFile = (root: string): string => join(checkoutHome(root), 'crashes.json');

/** The latest deaths of the server and of this checkout's Temporal worker, oldest first. */
export const readCrashes = (root: string): Crash[] => readRecord<Crash[]>(crashesFile(root)) ?? [];

let announcing: Promise<unknown> = Promise.resolve();

/** Resolves once `notify` has run for every crash. No restart waits for that, so a process about to exit must. */
export const crashesAnnounced = (): Promise<unknown> => announcing;

async function announce(root: string, crash: Crash): Promise<void> {
  const notice = crashNotice(crash, root);
  const target = notice && (await openProject(root)).config.notify;
  if (notice && target) await notify(root, target, notice);
}

interface Recovery extends Pick<Crash, 'process' | 'log'> {
  root: string;
  /** False once the service has been stopped on purpose. */
  isWanted(): boolean;
  /** Whether the process runs again, as when a command was quicker to start it. */
  isBack(): Promise<boolean>;
  start(): Promise<unknown>;
}

/** Records a death and starts the process again, ever more slowly, until it is back or no longer wanted. */
export async function recover({ root, process, log, isWanted, isBack, start }: Recovery): Promise<void> {
  let crash = readCrashes(root).findLast((earlier) => earlier.process === process);
  for (let started = false; !started && isWanted(); ) {
    crash = nextCrash(crash, { process, log, diedAt: Date.now() });
    const crashes = [...readCrashes(root), crash].slice(-MOST_KEPT);
    // Neither a full disk nor a broken `notify` may keep the service down.
    await replaceFile(crashesFile(root), JSON.stringify(crashes)).catch(() => {});
    announcing = Promise.allSettled([announcing, announce(root, crash)]);
    await holdsWithin((crash.restartAt - Date.now()) / 1000, async () => !isWanted() || isBack(), PAUSE_MS);
    if (!isWanted()) break;
    started = await start().then(
      () => true,
      () => false,
    );
  }
}
