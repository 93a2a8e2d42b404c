import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkoutHome, checkoutNames, checkoutsFolder } from '../adapters/system/checkout-identity.js';
import type { Build } from '../domain/build.js';
import { WaveError } from '../domain/errors.js';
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
}

export const workerSlot = (root: string): string => join(checkoutHome(root), 'worker');

/** The slots of the checkouts whose last Temporal worker used the embedded server. */
export async function embeddedWorkerSlots(): Promise<string[]> {
  const slots = checkoutNames().map((name) => join(checkoutsFolder(), name, 'worker'));
  const workers = await Promise.all(slots.map((slot) => lastHolder<WorkerDetails>(slot)));
  return slots.filter((_, index) => workers[index]?.details.embedded);
}

/** Only while this file exists is anything restarted. Stopping removes a file, since that works on a full disk too. */
export const wantedFile = (slot: string): string => join(slot, 'wanted');
export const isWanted = (slot: string): boolean => existsSync(wantedFile(slot));
export const markWanted = (slot: string): void => writeFileSync(wantedFile(slot), '');
export const markUnwanted = (slot: string): void => rmSync(wantedFile(slot), { force: true });

/** A restart looks here after it has put its process on record, and a stop does the reverse, so one sees the other. */
export function insistWanted(slot: string): void {
  if (!isWanted(slot)) throw new WaveError('The service has been stopped.');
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
