// Lists what a set-up made, and puts it back from its image for each row that borrows a worktree. The loops are
// synchronous, since the thread pool costs more than each call, and they pause so that heartbeats go on.

import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { execa } from 'execa';
import { foldersOf } from '../../../domain/task/set-up-use.js';

/** Each path, parents first, with a stamp that shows whether it was touched. No program can set a change time. */
export type Stamps = [path: string, stamp: string][];

export const statsOf = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });

function stampOf(path: string): string {
  const stats = statsOf(path);
  return !stats ? 'gone' : stats.isDirectory() ? `folder ${stats.mode}` : `${stats.ino} ${stats.ctimeMs}`;
}

export const stampsOf = (dir: string, paths: string[]): Stamps => paths.map((path) => [path, stampOf(join(dir, path))]);

export function untouchedAmong(dir: string, stamps: Stamps): string[] {
  return stamps.flatMap(([path, stamp]) => {
    try {
      return stampOf(join(dir, path)) === stamp ? path : [];
    } catch {
      // A folder on the way has been locked, or replaced by a file.
      return [];
    }
  });
}

function copyEntry(from: string, to: string): void {
  const stats = statsOf(from);
  if (stats?.isDirectory() && statsOf(to)?.isDirectory()) {
    chmodSync(to, stats.mode | 0o700);
    return;
  }
  rmSync(to, { recursive: true, force: true });
  if (!stats) return;
  mkdirSync(stats.isDirectory() ? to : dirname(to), { recursive: true });
  if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  else if (stats.isFile()) copyFileSync(from, to, constants.COPYFILE_FICLONE);
  else return;
  // Build tools and package managers compare modification times.
  lutimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

/** Copies into a folder, by reflink where the file system can. `cp` is several times as fast as Node. */
export async function copyInto(folder: string, paths: string[], cancelSignal?: AbortSignal): Promise<void> {
  const copy = (...flags: string[]): Promise<unknown> => execa('cp', [...flags, ...paths, folder], { cancelSignal });
  await copy('-a', process.platform === 'darwin' ? '-c' : '--reflink=auto').catch(() => copy('-af'));
}

/** Every path in a folder, parents first, but the `tracked` files and their folders. */
export async function listMade(dir: string, tracked: ReadonlySet<string> = new Set()): Promise<string[]> {
  const trackedFolders = foldersOf(tracked);
  const made: string[] = [];
  async function visit(folder: string): Promise<void> {
    await yieldToEventLoop();
    for (const entry of readdirSync(join(dir, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (path !== '.git' && !tracked.has(path) && !trackedFolders.has(path)) made.push(path);
      if (entry.isDirectory()) await visit(path);
    }
  }
  await visit('');
  return made;
}

/** Replaces with a copy each file that has a further name elsewhere, as when pnpm or uv links it from the user's store. */
export async function unshare(paths: string[]): Promise<void> {
  const names = new Map<number, { links: number; paths: string[] }>();
  for (const [index, path] of paths.entries()) {
    if (index % 500 === 0) await yieldToEventLoop();
    const stats = statsOf(path);
    if (stats?.isFile() && stats.nlink > 1)
      names.set(stats.ino, { links: stats.nlink, paths: [...(names.get(stats.ino)?.paths ?? []), path] });
  }
  const shared = [...names.values()].flatMap(({ links, paths: own }) => (links > own.length ? own : []));
  for (const [index, path] of shared.entries()) {
    if (index % 500 === 0) await yieldToEventLoop();
    copyEntry(path, join(dirname(path), '.wave-copy'));
    renameSync(join(dirname(path), '.wave-copy'), path);
  }
}

/** Removes everything that is not among `wanted`. */
export async function removeAllBut(dir: string, wanted: Set<string>): Promise<void> {
  async function visit(folder: string): Promise<void> {
    await yieldToEventLoop();
    const path = join(dir, folder);
    if ((lstatSync(path).mode & 0o700) !== 0o700) chmodSync(path, 0o755);
    for (const entry of readdirSync(path, { withFileTypes: true, encoding: 'buffer' })) {
      const name = join(folder, entry.name.toString());
      if (entry.isDirectory() && !name.includes('\ufffd')) await visit(name);
      else if (!wanted.has(name)) rmSync(Buffer.concat([Buffer.from(`${path}/`), entry.name]), { recursive: true });
    }
    if (folder && !wanted.has(folder) && readdirSync(path).length === 0) rmdirSync(path);
  }
  await visit('');
}

/**
 * Puts back from `image` whatever has lost its stamp, and returns the stamps as they are now. A path with an empty
 * stamp has just been copied. `adjust` is called for each path that is new in either way.
 */
export async function restorePristine(
  dir: string,
  image: string,
  stamps: Stamps,
  adjust: (path: string) => void,
): Promise<Stamps> {
  const restored: Stamps = [];
  for (const [index, [path, stamp]] of stamps.entries()) {
    if (index % 500 === 0) await yieldToEventLoop();
    const isSame = stampOf(join(dir, path)) === stamp;
    if (!isSame && stamp) copyEntry(join(image, path), join(dir, path));
    if (!isSame) adjust(path);
    restored.push([path, isSame ? stamp : stampOf(join(dir, path))]);
  }
  return restored;
}
