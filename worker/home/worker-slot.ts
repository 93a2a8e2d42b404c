import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { checkoutHome, checkoutNames, checkoutsFolder } from '../../adapters/system/checkout-identity.js';
import { hasCode } from '../../adapters/system/records.js';
import type { Build } from '../../domain/base/build.js';
import { WaveError } from '../../domain/base/errors.js';
import { lastHolder, stop } from './slot.js';

/** What is on record about a Temporal worker. */
export interface WorkerDetails {
  /** Absent for 0.1.0. */
  build?: Build;
  project: string;
  address: string;
  namespace: string;
  embedded: boolean;
  foreground: boolean;
  fingerprint: string;
  /** The socket through which Temporal's CLI reaches the embedded server, once the Temporal worker is ready. */
  socket?: string;
}

export const workerSlot = (root: string): string => join(checkoutHome(root), 'worker');

/** No wave starts in a checkout without its Temporal worker. */
export const hasHadWorker = async (root: string): Promise<boolean> => (await lastHolder(workerSlot(root))) !== null;

/** The slots of the checkouts whose last Temporal worker used the embedded server. */
export async function embeddedWorkerSlots(): Promise<string[]> {
  const slots = checkoutNames().map((name) => join(checkoutsFolder(), name, 'worker'));
  const workers = await Promise.all(slots.map((slot) => lastHolder<WorkerDetails>(slot)));
  return slots.filter((_, index) => workers[index]?.details.embedded);
}

/** Only while this file exists is anything restarted. Stopping removes a file, since that works on a full disk too. */
export const wantedFile = (slot: string): string => join(slot, 'wanted');
export const markUnwanted = (slot: string): void => rmSync(wantedFile(slot), { force: true });

/**
 * Whether nobody has stopped the service since the Temporal worker of this turn began. The file holds the first turn
 * after the last stop, because a stopped worker's watchdog may only wake once its successor has made the file anew.
 */
export function isWanted(slot: string, turn: number): boolean {
  try {
    return Number(readFileSync(wantedFile(slot), 'utf8')) <= turn;
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return false;
    throw error;
  }
}

export function markWanted(slot: string, turn: number): void {
  if (!isWanted(slot, turn)) writeFileAtomic.sync(wantedFile(slot), String(turn));
}

/**
 * Throws after a stop. A restart records its process and then looks here; a stop does the reverse, so one sees the
 * other.
 */
export function requireWanted(slot: string, turn: number): void {
  if (!isWanted(slot, turn)) throw new WaveError('The service has been stopped.');
}

/** Stops Temporal workers so that they stay stopped. Returns the pids of those that ran. */
export async function stopWorkers(slots: string[]): Promise<number[]> {
  const stopped = [...new Set(slots)].map(async (slot) => {
    markUnwanted(slot);
    const worker = await lastHolder(slot);
    return worker && (await stop(worker)) ? [worker.pid] : [];
  });
  return (await Promise.all(stopped)).flat();
}
