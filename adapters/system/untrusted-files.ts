import { randomUUID } from 'node:crypto';
import {
  closeSync,
  constants,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';

// Wave's own reads and writes in a folder that an agent has had. None of them follows the agent's links.

/** Makes real folders on the way to a path and removes what is at it, so that a write there follows no link. */
export function clearWay(folder: string, path: string): void {
  let parent = folder;
  for (const name of ['', ...path.split('/').filter(Boolean).slice(0, -1)]) {
    parent = join(parent, name);
    if (lstatSync(parent, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(parent, { force: true });
    mkdirSync(parent, { recursive: true });
  }
  rmSync(join(folder, path), { recursive: true, force: true });
}

export function writeBelow(folder: string, path: string, text: string | Buffer): void {
  clearWay(folder, path);
  writeFileSync(join(folder, path), text, { flag: 'wx' });
}

/** Whether this is a plain file, reached through no link that leads out of the folder. */
export function isFileBelow(folder: string, path: string): boolean {
  const isFile = lstatSync(path, { throwIfNoEntry: false })?.isFile() === true;
  return isFile && pathWithin(realpathSync.native(folder), realpathSync.native(path)) !== null;
}

/** Reads a file that an agent may have swapped for a link or a pipe. A link throws, and a pipe does not block. */
export function readPlainFile(path: string): string {
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return readFileSync(file, 'utf8');
  } finally {
    closeSync(file);
  }
}

/** Replaces a file, or a link in its place, at one stroke. */
export function replaceFile(path: string, text: string): void {
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, text, { flag: 'wx', mode: 0o600 });
  try {
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** A sandbox's layout compares thousands of pairs of paths, and `resolve` is slow even where it changes nothing. */
const withLastSlash = (path: string): string =>
  /^[^/]|\/\.{0,2}(\/|$)|^$/.test(path) ? join(resolve(path), '/') : `${path}/`;

/** The relative path from a folder to a path at or below it. Null for any other path. */
export function pathWithin(folder: string, path: string): string | null {
  const [outer, inner] = [withLastSlash(folder), withLastSlash(path)];
  return inner.startsWith(outer) ? inner.slice(outer.length, -1) : null;
}

export const isInAny = (folders: readonly string[], path: string): boolean =>
  folders.some((folder) => pathWithin(folder, path) !== null);
