import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { messageOf } from '../../../domain/base/errors.js';
import type { Config } from '../../../domain/config/config.js';
import { listWorktrees } from '../../git/branch-use.js';
import { gitLines } from '../../git/git.js';
import { listRefs, localAndOrigin, updateRefs } from '../../git/repository.js';
import { endRuns } from '../../processes/end-runs.js';
import { defaultBranch } from '../../project/default-branch.js';
import { checkoutHome } from '../../system/checkout-identity.js';
import { releasePorts } from '../../system/port-ranges.js';
import { pathWithin } from '../../system/untrusted-files.js';
import { placeOf, type RowRef } from '../place/place.js';
import { isTaken, listSeats, listTakenFolders, loadRecord } from '../place/record.js';
import { forgetLinked, isLinked } from './linked.js';
import { saveWork } from './saving.js';
import { drainPool } from './slots.js';
import { findWorktree, removeWorktree } from './worktrees.js';

export interface Leftover {
  kind: 'worktree' | 'ref';
  name: string;
  /** Why the worktree or ref stays. Null if it goes. */
  kept: string | null;
  /** The ref to which the worktree's uncommitted changes went. */
  saved?: string;
  /** Set for a worktree that waits in the pool, set up for the next row. */
  pooled?: true;
}

export interface Sweep {
  root: string;
  config: Config;
  /** Sweeps another repository that this checkout's rows have edited. */
  repo?: string;
  /** Why a row's things must stay, if they must. */
  keeps(ref: RowRef): Promise<string | null>;
  dryRun?: boolean;
}

const repositoryOf = ({ root, repo = '.' }: Sweep): string => resolve(root, repo);

/** The row that a path of the form `<wave>-<run>/<row>/…` belongs to. Worktrees and refs are both named so. */
function ownerOf(path: string): RowRef | null {
  const [, wave, run, row] = /^([^./][^/]*)-([\da-f]{8})\/([^/]+)\//.exec(path) ?? [];
  return wave && run && row ? { wave, run, row } : null;
}

async function removeSaving({ root, config, repo }: Sweep, ref: RowRef, dir: string): Promise<string | null> {
  const place = placeOf(root, ref, repo);
  const workspace = { place, config };
  await endRuns(place.runs);
  const branch = /\/(worktree|given-\w+)$/.test(dir) ? (await loadRecord(dir))?.target : undefined;
  const found = branch && (await findWorktree(workspace, dir, { branch }));
  const saved = found ? await saveWork(workspace, { id: ref.row, files: [] }, found) : null;
  // Ports are released first, because a later sweep finds the row only by its worktree.
  await releasePorts(place.dir);
  await removeWorktree(place.root, dir);
  await forgetLinked(place.root, dir);
  return saved;
}

async function sweepWorktrees(sweep: Sweep): Promise<Leftover[]> {
  const home = join(checkoutHome(sweep.root), 'waves');
  const realHome = existsSync(home) ? await realpath(home) : home;
  const leftovers: Leftover[] = [];
  const found: { path: string; locked?: boolean }[] = (await listWorktrees(repositoryOf(sweep))).slice(1);
  for (const path of listSeats(sweep.root)) {
    const record = await loadRecord(path);
    if (record && !isLinked(record) && resolve(sweep.root, record.repo) === repositoryOf(sweep)) found.push({ path });
  }
  for (const { path, locked } of found) {
    const ref = ownerOf(pathWithin(home, path) ?? relative(realHome, path));
    const dir = (await loadRecord(path))?.dir;
    const leftover: Leftover = {
      kind: 'worktree',
      name: dir && isTaken(dir) ? dir : path,
      kept: !ref ? "it is not Wave's" : locked ? 'it is locked' : await sweep.keeps(ref),
    };
    leftovers.push(leftover);
    if (!ref || leftover.kept || sweep.dryRun) continue;
    try {
      leftover.saved = (await removeSaving(sweep, ref, path)) ?? undefined;
    } catch (error) {
      leftover.kept = `its changes could not be saved: ${messageOf(error)}`;
    }
  }
  return leftovers;
}

/** Taken folders that an editor has made again after a sweep. With no git directory, nothing can save their files. */
async function findRemade(root: string): Promise<Leftover[]> {
  const known = await Promise.all(listSeats(root).map(async (seat) => (await loadRecord(seat))?.dir));
  return listTakenFolders(root)
    .filter((dir) => !known.includes(dir))
    .map((name) => ({ kind: 'worktree', name, kept: 'files were saved there after Wave had removed it' }));
}

/** The refs of saved work that the default branch does not hold. */
export async function listSaved(root: string, config: Config, waves = '*'): Promise<string[]> {
  const list = async (...filters: string[]): Promise<string[]> =>
    await gitLines(root, ['for-each-ref', '--format=%(refname)', ...filters, `refs/wave/${waves}/*/saved/*`]);
  if (!(await list()).length) return [];
  const base = await defaultBranch(root, config).catch(() => null);
  const tips = base ? await listRefs(root, localAndOrigin(base)) : [];
  return list(...[...tips].flatMap(([, tip]) => (tip ? `--no-merged=${tip}` : [])));
}

async function sweepRefs(sweep: Sweep): Promise<Leftover[]> {
  const [root, { keeps, dryRun }] = [repositoryOf(sweep), sweep];
  const leftovers: Leftover[] = [];
  const saved = await listSaved(root, sweep.config);
  for (const name of await gitLines(root, ['for-each-ref', '--format=%(refname)', 'refs/wave/'])) {
    const ref = ownerOf(name.slice('refs/wave/'.length));
    if (!ref) continue;
    const kept = saved.includes(name) ? 'it holds work that has not landed' : await keeps(ref);
    leftovers.push({ kind: 'ref', name, kept });
  }
  const doomed = leftovers.filter(({ kept }) => !kept).map(({ name }) => `delete ${name}`);
  if (doomed.length && !dryRun) await updateRefs(root, doomed);
  return leftovers;
}

/** Removes Wave's own worktrees, probes and refs that nothing needs. Branches and saved work always stay. */
export async function sweepLeftovers(sweep: Sweep): Promise<Leftover[]> {
  const worktrees = await sweepWorktrees(sweep);
  const idle = sweep.repo ? [] : await drainPool(sweep.root, sweep.dryRun);
  const pooled = idle.map((name): Leftover => ({ kind: 'worktree', name, kept: null, pooled: true }));
  const remade = sweep.repo ? [] : await findRemade(sweep.root);
  return [...worktrees, ...pooled, ...remade, ...(await sweepRefs(sweep))];
}
