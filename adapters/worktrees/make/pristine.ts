// Copies what a set-up made to where no agent works, and puts it back for each row that borrows the worktree. The loops
// are synchronous, since the thread pool costs more than each call, and they pause so that heartbeats go on.

import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

/** Each path, parents first, with a stamp that shows whether it was touched. No program can set a change time. */
export type Stamps = [path: string, stamp: string][];

const stampOf = (stats: Stats | undefined): string =>
  !stats ? 'gone' : stats.isDirectory() ? `folder ${stats.mode}` : `${stats.ino} ${stats.ctimeMs}`;

const statsOf = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });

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

/** Copies all that is not `tracked`, and the files that the set-up has `rewritten`. */
export async function keepPristine(
  dir: string,
  copy: string,
  tracked: Set<string>,
  rewritten: string[],
): Promise<Stamps> {
  const trackedFolders = foldersOf(tracked);
  const stamps: Stamps = [];
  function keep(path: string): void {
    const [original, kept] = [join(dir, path), join(copy, path)];
    copyEntry(original, kept);
    // A file that pnpm or uv links from its store would be shared by every worktree, so it becomes a copy.
    const stats = statsOf(original);
    if (stats?.isFile() && stats.nlink > 1) copyEntry(kept, original);
    stamps.push([path, stampOf(statsOf(original))]);
  }
  async function visit(folder: string): Promise<void> {
    await yieldToEventLoop();
    for (const entry of readdirSync(join(dir, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (path !== '.git' && !tracked.has(path) && !trackedFolders.has(path)) keep(path);
      if (entry.isDirectory()) await visit(path);
    }
  }
  await visit('');
  for (const path of rewritten) keep(path);
  return stamps;
}

export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let folder = dirname(path); folder !== '.' && !folders.has(folder); folder = dirname(folder))
      folders.add(folder);
  }
  return folders;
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

/** Puts back whatever differs, and returns the stamps as they are now. */
export async function restorePristine(dir: string, copy: string, stamps: Stamps): Promise<Stamps> {
  const restored: Stamps = [];
  for (const [index, [path, stamp]] of stamps.entries()) {
    if (index % 500 === 0) await yieldToEventLoop();
    const isSame = stampOf(statsOf(join(dir, path))) === stamp;
    if (!isSame) copyEntry(join(copy, path), join(dir, path));
    restored.push([path, isSame ? stamp : stampOf(statsOf(join(dir, path)))]);
  }
  return restored;
}
