import { existsSync } from 'node:fs';
import { cp, lstat, readlink, symlink } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { clearWay, pathWithin } from '../system/untrusted-files.js';
import { gitPaths } from './git.js';

export const untrackedFiles = async (root: string, patterns: string[]): Promise<string[]> =>
  patterns.length ? gitPaths(root, ['ls-files', '--others', '-z', '--', ...patterns]) : [];

/** Where a link to the project's own files, as in a workspace's `node_modules`, must lead in the worktree. */
async function projectLink(root: string, dir: string, file: string, copied: Set<string>): Promise<string | null> {
  if (!(await lstat(join(root, file))).isSymbolicLink()) return null;
  const target = pathWithin(root, resolve(root, dirname(file), await readlink(join(root, file))));
  const isThere = target !== null && (copied.has(target) || existsSync(join(dir, target)));
  return isThere ? relative(dirname(join(dir, file)), join(dir, target)) : null;
}

/** Copies the user's untracked files that match, and returns them. */
export async function copyUntracked(root: string, dir: string, patterns: string[]): Promise<string[]> {
  const files = await untrackedFiles(root, patterns);
  const copied = new Set(files);
  for (const file of files) {
    const target = await projectLink(root, dir, file, copied);
    clearWay(dir, file);
    if (target === null) await cp(join(root, file), join(dir, file), { recursive: true, dereference: true });
    else await symlink(target, join(dir, file));
  }
  return files;
}
