// Wave's own state is plain files under its home folder, and any process may be killed at any moment. So a file is
// always written whole or not at all, and work that must not be repeated leaves its result in one (`once`). records.ts
// has synchronous forms that load no package, text-file.ts edits the user's files, and untrusted-files.ts works in
// folders that an agent has had.

import { randomInt } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { readdir, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { exitIfCheckoutLeft } from './checkout-identity.js';
import { oneAtATime } from './one-at-a-time.js';

/** A reader sees the old text or the new, whenever the writer is killed. */
export async function saveText(path: string, text: string | Buffer): Promise<void> {
  // If the checkout has moved, making the file's folder would create it again at the old path.
  exitIfCheckoutLeft();
  mkdirSync(dirname(path), { recursive: true });
  // write-file-atomic would first look at every folder on the way, which costs more than the write.
  const draft = `${path}.${randomInt(2 ** 32)}`;
  const save = (): Promise<void> => writeFile(draft, text, { flush: true }).then(() => rename(draft, path));
  await oneAtATime(`saving ${path}`, save).catch(async (error: NodeJS.ErrnoException) => {
    await rm(draft, { force: true });
    // Node names the path only where a file could not be opened.
    if (!error.path) error.message += ` '${path}'`;
    throw error;
  });
}

export const saveJson = (path: string, value: unknown): Promise<void> => saveText(path, JSON.stringify(value));

/** Reads a file that `saveJson` wrote, if there is one. */
export async function loadJson<T>(path: string): Promise<T | null> {
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : null;
}

/** Does the work unless its result is already on disk. */
export async function once<T extends object>(path: string, work: () => Promise<T>): Promise<T> {
  const known = await loadJson<T>(path);
  if (known) return known;
  const result = await work();
  await saveJson(path, result);
  return result;
}

export const realOrSame = (path: string): Promise<string> => realpath(path).catch(() => path);

export const textOf = (path: string): string =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'utf8') : '';

/** Undefined if there is no such file. */
export const modifiedAt = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

/** Empty for a folder that cannot be listed. */
export const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);
