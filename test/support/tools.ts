import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'wave-tests');

/** A folder that `install` fills once for this user. The name holds the versions, so a new one installs anew. */
export async function cachedTool(name: string, install: (folder: string) => Promise<unknown>, cache = CACHE) {
  const folder = join(cache, name);
  if (existsSync(folder)) return folder;
  mkdirSync(cache, { recursive: true });
  const scratch = mkdtempSync(`${folder}-install-`);
  try {
    await install(scratch);
    // Another test file may have been quicker.
    if (!existsSync(folder)) renameSync(scratch, folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return folder;
}
