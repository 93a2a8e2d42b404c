// What git leaves behind when it is killed, or when the Temporal worker that started it is.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, readdir, realpath, rm, stat } from 'node:fs/promises';
import { uptime } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { endMarked } from '../processes/processes.js';
import { checkoutHome, waveHome } from '../system/home.js';

/** Git holds a lock for an instant, and most of its commands end well within this. */
const LINGER_MS = 3000;
const OWN_REF = /\/refs\/(wave\/|heads\/wave\/|remotes\/origin\/wave\/)/;

let callsFolder: string | undefined;

const real = (path: string): Promise<string> => realpath(path).catch(() => path);

/**
 * Ends the git commands, with their hooks, that the last Temporal worker left running: they have lost their
 * deadline, and would race the retry. From here on, this process keeps such a list for the next.
 */
export async function endStrayGit(root: string): Promise<void> {
  const folder = join(checkoutHome(root), 'git-calls');
  await mkdir(folder, { recursive: true });
  const end = async (marker: string): Promise<void> => {
    const age = Date.now() - (await stat(join(folder, marker))).mtimeMs;
    await sleep(Math.min(LINGER_MS, Math.max(0, LINGER_MS - age)));
    await endMarked(marker);
    await rm(join(folder, marker));
  };
  await Promise.all((await readdir(folder)).map(end));
  callsFolder = folder;
}

/** Lists a running command by its marker, until what is returned is called. */
export function listGitCall(marker: string): () => void {
  if (!callsFolder) return () => {};
  const entry = join(callsFolder, marker);
  writeFileSync(entry, '');
  return () => rmSync(entry, { force: true });
}

/** The worktree that a folder under `.git/worktrees` describes. Null if it is half made or half removed. */
function worktreeOf(note: string): string | null {
  try {
    // Every note is read for each worktree, and at this size the thread pool costs ten times the read.
    const gitFile = readFileSync(join(note, 'gitdir'), 'utf8').trim();
    return gitFile ? dirname(resolve(note, gitFile)) : null;
  } catch {
    return null;
  }
}

/** Drops git's note of one worktree, in whatever state. `git worktree prune` would also drop some of the user's. */
export async function forgetWorktree(commonDir: string, dir: string): Promise<void> {
  const notes = join(commonDir, 'worktrees');
  const path = join(await real(dirname(dir)), basename(dir));
  const names = await readdir(notes).catch(() => []);
  // Git names a note after its folder, with a number if that name is taken.
  for (const name of names.filter((other) => other.startsWith(basename(dir)))) {
    const described = worktreeOf(join(notes, name));
    const isItsNote = described ? described === path : name.replace(/\d+$/, '') === basename(dir);
    if (isItsNote) await rm(join(notes, name), { recursive: true, force: true });
  }
}

async function isWavesLock(lock: string): Promise<boolean> {
  if (OWN_REF.test(lock)) return true;
  return worktreeOf(dirname(lock))?.startsWith(join(await real(waveHome()), 'checkouts', '/')) === true;
}

/**
 * Removes the lock that git's error names, if it is an old one on Wave's own ref or worktree, or from before the
 * machine started. Any other may be held by the user's own git, with an editor open.
 */
export async function removeStaleLock(dir: string, said: string): Promise<void> {
  const named = /Unable to create '(.+\.lock)': File exists/.exec(said)?.[1];
  const lock = named && resolve(dir, named);
  const made = lock && (await stat(lock).catch(() => null));
  if (!lock || !made) return;
  const limit = (await isWavesLock(lock)) ? LINGER_MS : uptime() * 1000;
  if (Date.now() - made.mtimeMs > limit) await rm(lock, { force: true });
}
