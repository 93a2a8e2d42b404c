import { existsSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, WaveError } from '../../domain/base/errors.js';
import { waveHome } from './home.js';

const MEGABYTE = 2 ** 20;
/** Space that is kept for the agents that run already, and for the history. */
const RESERVE_MB = 100;
const PAUSE_MS = 500;

/** A full disk ends when someone frees space, so an activity that throws this is tried again without end. */
export class DiskFullError extends WaveError {
  override name = 'DiskFullError';
}

export interface LowDisk {
  path: string;
  freeMegabytes: number;
}

function freeMegabytes(path: string): number {
  if (!existsSync(path)) return freeMegabytes(dirname(path));
  const { blocks, bavail, bsize, files, ffree } = statfsSync(path);
  // Some file systems count neither their blocks nor their files.
  if (blocks === 0) return Number.POSITIVE_INFINITY;
  return files > 0 && ffree === 0 ? 0 : Math.floor((bavail * bsize) / MEGABYTE);
}

/** The first of these folders whose disk is nearly full. */
export function lowDisk(folders: string[]): LowDisk | null {
  const disks = folders.map((path) => ({ path, freeMegabytes: freeMegabytes(path) }));
  return disks.find((disk) => disk.freeMegabytes < RESERVE_MB) ?? null;
}

export const describeLowDisk = ({ path, freeMegabytes }: LowDisk): string =>
  `The disk that holds ${path} has ${freeMegabytes} MB free. No agent or check starts until it has ${RESERVE_MB} MB: free some space.`;

export function requireDiskSpace(folders: string[]): void {
  const low = lowDisk(folders);
  if (low) throw new DiskFullError(describeLowDisk(low));
}

/** Whether the error says that a disk is full, in the words of Node, git or SQLite. */
const isOutOfSpace = (error: unknown): boolean =>
  /no space left on device|quota exceeded|database or disk is full/i.test(messageOf(error));

/** Adds the full disk's path to a failed write's error, which names none. Any other error is returned as it is. */
export function namingFullDisk(error: unknown): unknown {
  const low =
    !(error instanceof DiskFullError) && isOutOfSpace(error) && lowDisk([waveHome(), process.cwd(), tmpdir()]);
  return low ? new DiskFullError(`${messageOf(error)}\n${describeLowDisk(low)}`, { cause: error }) : error;
}

/** For writing what only this process knows, and so must not give up on. */
export async function retryWhileDiskIsFull<T>(write: () => T | Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!isOutOfSpace(error)) throw error;
      await sleep(PAUSE_MS);
    }
  }
}
