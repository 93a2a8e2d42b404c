import { existsSync } from 'node:fs';
import { readdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, readRecord } from '../system/records.js';
import { endMarked, isAlive, type KnownProcess } from './processes.js';
import { NOTICE_MS, RUN_FILES, type RunEnd, runFile, settle } from './run-folder.js';

// Covers the wrapper's tick, its notice and grace for the program, and some time to write the status.
const WRAPPER_GRACE_MS = NOTICE_MS + 1700;

/** Ends every live run in or below a folder, with its descendants. */
export async function endRuns(parentDir: string): Promise<void> {
  await Promise.all((await findOpenRuns(resolve(parentDir))).map(endRun));
}

export async function hasLiveRun(parentDir: string): Promise<boolean> {
  for (const dir of await findOpenRuns(resolve(parentDir))) {
    const wrapper = readRecord<KnownProcess>(runFile(dir, 'wrapper'));
    if (wrapper && (await isAlive(wrapper))) return true;
  }
  return false;
}

/** Closes a run whose wrapper is gone or does not answer, ending whatever it left behind. */
export async function closeAbandoned(dir: string): Promise<RunEnd> {
  const recorded = readRecord<RunEnd>(runFile(dir, 'status'));
  if (recorded) return recorded;
  const program = readRecord<KnownProcess>(runFile(dir, 'program'));
  await endMarked(dir, program && (await isAlive(program)) ? program.pid : undefined);
  return settle(dir, { kind: existsSync(runFile(dir, 'endRequest')) ? 'ended' : 'died' });
}

async function endRun(dir: string): Promise<void> {
  await writeFile(runFile(dir, 'endRequest'), '');
  const wrapper = readRecord<KnownProcess>(runFile(dir, 'wrapper'));
  const deadline = performance.now() + WRAPPER_GRACE_MS;
  while (wrapper && !existsSync(runFile(dir, 'status')) && performance.now() < deadline && (await isAlive(wrapper)))
    await sleep(10);
  await closeAbandoned(dir);
}

async function findOpenRuns(dir: string): Promise<string[]> {
  const entries = await readdir(dir, { withFileTypes: true }).catch((error) => {
    if (hasCode(error, 'ENOENT', 'EACCES')) return [];
    throw error;
  });
  const names = entries.map(({ name }) => name);
  // A run holds no other run, and files that its program writes there must not pass for one.
  if (names.includes(RUN_FILES.spec)) return names.includes(RUN_FILES.status) ? [] : [dir];
  // A checkout is large, and holds no runs.
  const folders = entries.filter((entry) => entry.isDirectory() && !['node_modules', '.git'].includes(entry.name));
  const below = await Promise.all(folders.map(({ name }) => findOpenRuns(join(dir, name))));
  return below.flat();
}
