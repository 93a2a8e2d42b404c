// A start needs the server and the Temporal worker before it knows that a wave will come of it. So it only borrows those
// that were not running: it notes its own process beside their slots, and stops them again unless it starts a wave. Any
// other command that uses one of them removes the note, and that one then stays.

import { AsyncLocalStorage } from 'node:async_hooks';
import { spawn } from 'node:child_process';
import { mkdir, rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { type KnownProcess, register } from '../../adapters/processes/processes.js';
import { waveHome } from '../../adapters/system/home.js';
import { readRecord } from '../../adapters/system/records.js';
import { builtFile } from '../home/files.js';
import { livingHolder } from '../home/slot.js';
import { embeddedWorkerSlots, stopWorkers } from '../home/worker-slot.js';
import { serverSlot, stopServer } from '../server/server.js';

interface Loan {
  slots: string[];
  dismissGuard?: () => void;
}

const loans = new AsyncLocalStorage<Loan>();

const noteOf = (slot: string): string => join(slot, 'borrower');
const removeNote = (slot: string): Promise<void> => rm(noteOf(slot), { force: true }).catch(() => {});

/** A shell that sleeps on a pipe, and gives the slots back if the pipe closes before a line has come. */
function guard(slots: string[]): () => void {
  const command = [process.execPath, builtFile('worker/service/give-back.js'), String(process.pid), ...slots];
  const shell = spawn('/bin/sh', ['-c', 'read -r _ || exec "$@"', 'wave-loan', ...command], {
    cwd: waveHome(),
    env: { ...process.env, WAVE_HOME: waveHome() },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.on('error', () => {}).unref();
  const pipe = (shell.stdin as Socket | null)?.on('error', () => {}).unref();
  return () => pipe?.end('\n');
}

/** Called before a command uses or starts the slot's process. */
export async function noteUse(slot: string): Promise<void> {
  const loan = loans.getStore();
  if (loan?.slots.includes(slot)) return;
  if (!loan || (await livingHolder(slot))) return removeNote(slot);
  await mkdir(slot, { recursive: true, mode: 0o700 });
  // Where another start has left its note, neither is alone.
  if (!(await register(noteOf(slot), process.pid))) return removeNote(slot);
  loan.slots.push(slot);
  // One guard has all the slots, since the Temporal worker must be stopped before the server.
  const dismissEarlier = loan.dismissGuard;
  loan.dismissGuard = guard(loan.slots);
  dismissEarlier?.();
}

/** Stops the processes that are still on loan to `pid`. The server stays for as long as any Temporal worker needs it. */
export async function giveBack(pid: number, slots: string[]): Promise<void> {
  const server = serverSlot(waveHome());
  const isOnLoan = (slot: string): boolean => readRecord<KnownProcess>(noteOf(slot))?.pid === pid;
  await stopWorkers(slots.filter((slot) => slot !== server && isOnLoan(slot)));
  const workers = await Promise.all((await embeddedWorkerSlots()).map((slot) => livingHolder(slot)));
  if (slots.includes(server) && isOnLoan(server) && !workers.some(Boolean)) await stopServer(waveHome());
  await Promise.all(slots.filter(isOnLoan).map(removeNote));
}

/** Work is about to depend on the service, so all that was borrowed stays. */
export async function keepService(): Promise<void> {
  await Promise.all((loans.getStore()?.slots ?? []).map(removeNote));
}

/** Runs a start. Unless that calls `keepService`, what it alone has started ends with it, even if it is killed. */
export async function withServiceOnLoan<T>(start: () => Promise<T>): Promise<T> {
  if (loans.getStore()) return start();
  const loan: Loan = { slots: [] };
  try {
    return await loans.run(loan, start);
  } finally {
    if (loan.slots.length > 0) await giveBack(process.pid, loan.slots);
    loan.dismissGuard?.();
  }
}
