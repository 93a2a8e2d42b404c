import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isCiFile } from '../../domain/config/ci-files.js';
import { type Folder, topFolder } from '../../domain/task/commands/folder.js';
import { gitPaths } from '../git/git.js';

function readText(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** The checkout's files, tracked or not, less those that git ignores. */
export async function openFolder(root: string): Promise<Folder> {
  const lines = await gitPaths(root, ['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard']);
  const tracked = new Map(lines.map((line) => [line.slice(2), !line.startsWith('?')]));
  return topFolder(tracked, (path) => readText(join(root, path)));
}

/** A lock file that was left out of the commits which hold its manifest will not be in a row's checkout. */
export const isLockedBy = (folder: Folder, lock: string, manifest: string): boolean =>
  folder.isTracked(lock) || (folder.has(lock) && !folder.isTracked(manifest));

/** Samples, fixtures and other people's code: their manifests say nothing of how the project is built. */
export const isSampleOrVendored = (path: string): boolean =>
  /(^|\/)(\.[^/]+|docs?|examples?|samples?|tests?|testdata|_*fixtures?_*|templates?|bench\w*|fuzz|vendor|third.party|node_modules)\//i.test(
    path,
  );

/** Whether git tracks the configuration of a CI service. A service that is set up elsewhere cannot be seen. */
export const hasCiFiles = async (root: string): Promise<boolean> =>
  (await gitPaths(root, ['ls-files', '-z'])).some(isCiFile);
