// Clears away what git leaves behind when it is killed, or when the Temporal worker that started it is.

import { rmSync, writeFileSync } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { uptime } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { endMarked } from '../processes/processes.js';
import { checkoutHome } from '../system/checkout-identity.js';
import { realOrSame } from '../system/files.js';
import { waveHome } from '../system/home.js';
import { pathWithin } from '../system/untrusted-files.js';

/** Git holds a lock for an instant, and most of its commands end well within this. */
const LINGER_MS = 3000;
const OWN_REF = /\/refs\/(wave\/|heads\/wave\/|remotes\/origin\/wave\/)/;

let callsFolder: string | undefined;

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

/** Puts a running command on that list. Returns the function that takes it off. */
export function listGitCall(marker: string): () => void {
  if (!callsFolder) return () => {};
  const entry = join(callsFolder, marker);
  writeFileSync(entry, '');
  return () => rmSync(entry, { force: true });
}

async function isWavesLock(lock: string): Promise<boolean> {
  if (OWN_REF.test(lock)) return true;
  return (await realOrSame(lock)).startsWith(join(await realOrSame(waveHome()), 'checkouts', '/'));
}

/**
 * Removes the lock that git's error names, if it is an old one on Wave's own ref or worktree, or from before the
 * machine started. Any other may be held by the user's own git, with an editor open.
 */
export async function removeStaleLock(dir: string, said: string, within?: string[]): Promise<void> {
  const named = /Unable to create '(.+\.lock)': File exists/.exec(said)?.[1];
  const lock = named && resolve(dir, named);
  const made = lock && (await stat(lock).catch(() => null));
  if (!lock || !made) return;
  // In a sandbox, an agent can make git name any path, so the lock must lie where the sandbox may write.
  const [real, folders] = [await realOrSame(lock), await Promise.all((within ?? ['/']).map(realOrSame))];
  if (!folders.some((folder) => pathWithin(folder, real))) return;
  const limit = (await isWavesLock(lock)) ? LINGER_MS : uptime() * 1000;
  if (Date.now() - made.mtimeMs > limit) await rm(lock, { force: true });
}
