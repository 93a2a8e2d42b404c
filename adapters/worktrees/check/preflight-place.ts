import { randomUUID } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { endRuns } from '../../processes/end-runs.js';
import { isAlive, type KnownProcess, processIdentity } from '../../processes/processes.js';
import { loadJson, saveJson } from '../../system/files.js';
import { releasePorts } from '../../system/port-ranges.js';
import { removeWorktree } from '../make/worktrees.js';
import { placeOf, type RowPaths, type RowRef } from '../place/place.js';

const refOf = (run: string): RowRef => ({ wave: 'preflight', run, row: 'anchor' });
const ownerFile = ({ dir }: RowPaths): string => join(dir, 'owner.json');

async function clear(place: RowPaths): Promise<void> {
  await endRuns(place.runs);
  await removeWorktree(place.root, place.probe);
  await releasePorts(place.dir);
  await rm(dirname(place.dir), { recursive: true, force: true });
}

async function clearAbandoned(root: string, wavesFolder: string): Promise<void> {
  for (const name of await readdir(wavesFolder)) {
    const run = /^preflight-([\da-f]{8})$/.exec(name)?.[1];
    const place = run && placeOf(root, refOf(run));
    const owner = place && (await loadJson<KnownProcess>(ownerFile(place)));
    if (place && owner && !(await isAlive(owner))) await clear(place);
  }
}

/** Lends a command the paths for a probe, having cleared away those of commands that were killed. */
export async function withPreflightPlace<T>(
  root: string,
  use: (ref: RowRef, place: RowPaths) => Promise<T>,
): Promise<T> {
  const ref = refOf(randomUUID().slice(0, 8));
  const place = placeOf(root, ref);
  await saveJson(ownerFile(place), { pid: process.pid, identity: await processIdentity(process.pid) });
  try {
    await clearAbandoned(root, dirname(dirname(place.dir)));
    return await use(ref, place);
  } finally {
    await clear(place);
  }
}
