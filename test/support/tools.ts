import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { lock } from 'proper-lockfile';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'wave-tests');

/** Runs a program in the user's own environment, which names their registries. A test may since have changed it. */
export const asUser = execa({ env: { ...process.env }, extendEnv: false });

/** Runs the work while no other process of the tests does so for this path. */
export async function exclusively<T>(path: string, work: () => Promise<T>) {
  const retries = { forever: true, minTimeout: 100, maxTimeout: 500 };
  const release = await lock(path, { realpath: false, stale: 60_000, retries });
  return work().finally(release);
}

/** A folder that `install` fills once for this user. The name holds the versions, so a new one installs anew. */
export async function cachedTool(name: string, install: (folder: string) => Promise<unknown>, cache = CACHE) {
  const folder = join(cache, name);
  if (existsSync(folder)) return folder;
  mkdirSync(cache, { recursive: true });
  await exclusively(folder, async () => {
    if (existsSync(folder)) return;
    const scratch = mkdtempSync(`${folder}-install-`);
    try {
      await install(scratch);
      renameSync(scratch, folder);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  });
  return folder;
}

/** A folder in whose node_modules/ the packages are installed. None of their scripts has run. */
export const npmTool = (name: string, ...packages: string[]) =>
  cachedTool(name, (folder) =>
    asUser('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', ...packages]),
  );
