// Git keeps a note on each linked worktree under `.git/worktrees`, and the worktree's `.git` file names that note.
import { existsSync, readFileSync } from 'node:fs';
import { readdir, readFile, realpath, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { saveText } from '../system/files.js';

export const realOrSame = (path: string): Promise<string> => realpath(path).catch(() => path);

/** The worktree that a note describes. Null if it is half made or half removed. */
export function worktreeOf(note: string): string | null {
  try {
    // Every note is read for each worktree, and at this size the thread pool costs ten times the read.
    const gitFile = readFileSync(join(note, 'gitdir'), 'utf8').trim();
    return gitFile ? dirname(resolve(note, gitFile)) : null;
  } catch {
    return null;
  }
}

async function notesIn(commonDir: string): Promise<string[]> {
  const folder = join(commonDir, 'worktrees');
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}

/** Drops git's note of one worktree, in whatever state. `git worktree prune` would also drop some of the user's. */
export async function forgetWorktree(commonDir: string, dir: string): Promise<void> {
  const path = join(await realOrSame(dirname(dir)), basename(dir));
  // Git names a note after its folder, with a number if that name is taken.
  for (const note of (await notesIn(commonDir)).filter((other) => basename(other).startsWith(basename(dir)))) {
    const described = worktreeOf(note);
    const isItsNote = described ? described === path : basename(note).replace(/\d+$/, '') === basename(dir);
    if (isItsNote) await rm(note, { recursive: true, force: true });
  }
}

/** The note that a worktree names. Null if it names none. */
export async function noteOf(dir: string): Promise<string | null> {
  const link = /^gitdir: (.+)/.exec(await readFile(join(dir, '.git'), 'utf8').catch(() => ''))?.[1];
  return link ? resolve(dir, link) : null;
}

/**
 * Points the worktrees at or below `folder` at their notes again, as after the repository has moved.
 * In a copy of a repository, `git worktree repair` would also take over the worktrees of the original.
 */
export async function relinkWorktrees(commonDir: string, folder: string): Promise<void> {
  const prefix = join(await realOrSame(folder), '/');
  for (const note of await notesIn(commonDir)) {
    const dir = worktreeOf(note);
    if (!dir || !join(dir, '/').startsWith(prefix) || !existsSync(dir)) continue;
    if ((await noteOf(dir)) !== note) await saveText(join(dir, '.git'), `gitdir: ${note}\n`);
  }
}
