// An install holds the path of the worktree that it was made in: in a virtual environment's scripts, in pnpm's shims, in
// links, hooks and caches. All slots of the pool have random names of one length, so a copy is re-pointed by swapping one
// name for the other. That also works where the path is escaped, or stands in a binary file.

import {
  chmodSync,
  lstatSync,
  lutimesSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { statsOf } from './pristine.js';

const LARGEST_FILE = 400_000_000;

/** The files and links among `paths` that hold the slot's name. Null if the folder cannot be searched. */
export async function findPointers(folder: string, paths: string[], name: string): Promise<string[] | null> {
  const { stdout, exitCode } = await execa('grep', ['-rlF', '--null', '-D', 'skip', '-e', name, '.'], {
    cwd: folder,
    env: { LC_ALL: 'C' },
    reject: false,
  });
  if (exitCode !== 0 && exitCode !== 1) return null;
  const found = new Set(stdout.split('\0').map((path) => path.slice(2)));
  return paths.filter((path) =>
    statsOf(join(folder, path))?.isSymbolicLink() ? readlinkSync(join(folder, path)).includes(name) : found.has(path),
  );
}

/** Another binary file may have a checksum or a signature, as an archive or a program for macOS has. */
export function canRepoint(path: string, isCache: boolean): boolean {
  const stats = lstatSync(path);
  if (stats.size > LARGEST_FILE) return false;
  if (stats.isSymbolicLink() || isCache || path.endsWith('.pyc')) return true;
  const bytes = readFileSync(path);
  return !bytes.includes(0) || /^(.ELF|!<arch>)/.test(bytes.toString('latin1', 0, 8));
}

export function repoint(path: string, from: string, to: string): void {
  const stats = lstatSync(path);
  const old = stats.isSymbolicLink() ? readlinkSync(path) : readFileSync(path, 'latin1');
  const { mode } = statSync(dirname(path));
  // Go's module cache is read-only.
  chmodSync(dirname(path), mode | 0o700);
  rmSync(path);
  if (stats.isSymbolicLink()) symlinkSync(old.replaceAll(from, to), path);
  else writeFileSync(path, old.replaceAll(from, to), { encoding: 'latin1', mode: stats.mode });
  lutimesSync(path, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}
