import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { exitIfCheckoutLeft } from './checkout-identity.js';

/** A reader sees the old text or the new, whenever the writer is killed. */
export async function saveText(path: string, text: string): Promise<void> {
  // Making the file's folder would make a checkout that has moved anew.
  exitIfCheckoutLeft();
  mkdirSync(dirname(path), { recursive: true });
  await writeFileAtomic(path, text).catch((error: NodeJS.ErrnoException) => {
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

/** The way from a folder to a path at or below it. Null for any other path. */
export function pathWithin(folder: string, path: string): string | null {
  const way = relative(folder, path);
  return way === '..' || way.startsWith('../') ? null : way;
}
