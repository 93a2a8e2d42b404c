// The server and each checkout's Temporal worker are background processes that any command may start, and there must be
// only one of each. So each has a slot: a folder under Wave's home that one process holds at a time. Holders are
// numbered files, and the highest counts. To take the slot is to create the next number, which only one process can do,
// so there is no lock to go stale.

import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, type KnownProcess, processIdentity, signalProcess } from '../../adapters/processes/processes.js';
import { namesIn } from '../../adapters/system/files.js';
import { WaveError } from '../../domain/base/errors.js';
import { createOnce, replaceFile } from './files.js';

/** The record of a process that holds a slot, or held it. */
export interface Holder<Details = unknown> extends KnownProcess {
  turn: number;
  ready: boolean;
  details: Details;
}

const recordOf = (slot: string, turn: number): string => join(slot, `${turn}.json`);

async function turnsOf(slot: string): Promise<number[]> {
  return (await namesIn(slot)).filter((name) => /^\d+\.json$/.test(name)).map((name) => Number.parseInt(name, 10));
}

/** The last process to hold the slot, living or not. */
export async function lastHolder<Details>(slot: string): Promise<Holder<Details> | null> {
  const turn = Math.max(0, ...(await turnsOf(slot)));
  if (turn === 0) return null;
  try {
    return JSON.parse(await readFile(recordOf(slot, turn), 'utf8'));
  } catch (error) {
    if (!(await turnsOf(slot)).includes(turn)) return lastHolder(slot);
    throw new WaveError(`${recordOf(slot, turn)} cannot be read. Delete it and try again.`, { cause: error });
  }
}

export async function livingHolder<Details>(slot: string): Promise<Holder<Details> | null> {
  const holder = await lastHolder<Details>(slot);
  return holder && (await isAlive(holder)) ? holder : null;
}

/** Takes the slot from `previous`, which must have ended. Null if another process was first. */
export async function claim<Details>(
  slot: string,
  previous: Holder | null,
  pid: number,
  details: Details,
  ready = false,
): Promise<Holder<Details> | null> {
  const turn = (previous?.turn ?? 0) + 1;
  const holder = { turn, pid, identity: await processIdentity(pid), ready, details };
  if (!(await createOnce(recordOf(slot, turn), JSON.stringify(holder)))) return null;
  const turns = await turnsOf(slot);
  // A slow claimant can create a number that has been used and cleared away since it looked.
  if (turns.some((other) => other > turn)) return null;
  for (const older of turns) if (older < turn) await rm(recordOf(slot, older), { force: true });
  return holder;
}

export function markReady(slot: string, holder: Holder): Promise<void> {
  return replaceFile(recordOf(slot, holder.turn), JSON.stringify({ ...holder, ready: true }));
}

/** Asks `condition` until it holds; false if the time ran out first. */
export async function holdsWithin(seconds: number, condition: () => Promise<boolean>, pauseMs = 25): Promise<boolean> {
  const deadline = performance.now() + seconds * 1000;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await sleep(pauseMs);
  }
  return true;
}

/** Ends the one process and not its group, so that agents go on. False if it had ended already. */
export async function stop(holder: Holder): Promise<boolean> {
  if (!(await isAlive(holder))) return false;
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    signalProcess(holder.pid, signal);
    if (await holdsWithin(8, async () => !(await isAlive(holder)))) return true;
  }
  throw new WaveError(`Process ${holder.pid} does not end, even on SIGKILL. It may be waiting on a disk.`);
}
