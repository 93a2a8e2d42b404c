// Makes, finds, mends and removes worktrees. A worktree here is not git's linked kind: it has a git directory of its
// own that only borrows the user's objects, so an agent can change nothing of the user's repository through it. A new
// worktree is filled with a commit (fill.ts) and set up (set-up.ts), or borrowed from the pool (pool.ts). Its record on
// disk lets every function here be called again after a crash.

import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { RowSpec } from '../../../domain/task/plan-row.js';
import { commonDirOf, readRepository } from '../../git/settings.js';
import { endRuns, hasLiveRun } from '../../processes/end-runs.js';
import { once } from '../../system/files.js';
import { releasePorts } from '../../system/port-ranges.js';
import type { GitWorkspace, Workspace } from '../place/place.js';
import type { Worktree, WorktreeTarget } from '../place/record.js';
import {
  cacheOf,
  gitDirOf,
  isPooled,
  isTaken,
  listSeats,
  loadRecord,
  nameOf,
  newWorktree,
  recordPath,
  saveRecord,
  tipOf,
} from '../place/record.js';
import { fill, removeAll } from './fill.js';
import { initGitDir, linkGitDir } from './git-dir.js';
import { convertLinked, forgetLinked, isLinked } from './linked.js';
import { borrow } from './pool.js';
import { saveWork } from './saving.js';
import { noteSetUp, runSetUp } from './set-up.js';
import type { RowFiles } from './staging.js';
import { gitIn } from './worktree-git.js';

const removeFolder = (dir: string): Promise<void> => removeAll(dir, gitDirOf({ dir }), cacheOf({ dir }));

/** Removes the worktree, or returns it to the pool. */
export async function removeWorktree(root: string, seat: string): Promise<void> {
  const record = await loadRecord(seat);
  if (record && isLinked(record)) await forgetLinked(root, seat);
  await removeAll(recordPath(seat));
  if (!isTaken(seat)) await removeFolder(seat);
  if (!record?.dir || (isPooled(record) && !isTaken(record.dir))) return;
  await removeFolder(record.dir);
}

/** As `removeWorktree`, but a folder that a person has taken stays, on no branch, for a sweep to save and remove. */
export async function releaseWorktree(root: string, seat: string): Promise<void> {
  const record = await loadRecord(seat);
  if (!record || !isTaken(record.dir)) return removeWorktree(root, seat);
  await saveRecord({ ...record, seat: join(dirname(seat), `given-${record.id}`), target: record.synced });
  await removeAll(recordPath(seat));
}

/** Makes a new git directory for a worktree that has lost its own. The files are all that is left of the work. */
async function remakeGitDir(workspace: GitWorkspace, record: Worktree, target: WorktreeTarget): Promise<Worktree> {
  const repository = await readRepository(workspace.place.root);
  await initGitDir(repository, record.dir, gitDirOf(record), record.synced, target.branch);
  await gitIn(workspace, record).run(['read-tree', record.synced]);
  return saveRecord({ ...record, habits: '' });
}

/** The worktree at a seat, mended where an agent or a person has deleted part of it. Null if there is none. */
export async function findWorktree(
  workspace: GitWorkspace,
  seat: string,
  target: WorktreeTarget,
): Promise<Worktree | null> {
  const record = await loadRecord(seat);
  if (record?.target !== nameOf(target)) return null;
  if (isLinked(record)) {
    if (!existsSync(seat)) return null;
    // An agent that is still at work keeps the git directory that it has.
    const isBusy = await hasLiveRun(workspace.place.runs);
    return isBusy
      ? { ...newWorktree(workspace, seat, seat), ...record, ready: true }
      : convertLinked(workspace, seat, record, target);
  }
  const [isThere, hasGit] = [existsSync(record.dir), existsSync(join(gitDirOf(record), 'HEAD'))];
  if (!hasGit) return isThere ? remakeGitDir(workspace, record, target) : null;
  linkGitDir(await commonDirOf(workspace.place.root), record.dir, gitDirOf(record));
  if (isThere) return record;
  await gitIn(workspace, record).run(['reset', '--hard']);
  return saveRecord({ ...record, ready: false });
}

async function makeWorktree(workspace: GitWorkspace, seat: string, target: WorktreeTarget): Promise<Worktree> {
  const repository = await readRepository(workspace.place.root);
  const commit = await tipOf(workspace, target);
  await removeWorktree(workspace.place.root, seat);
  let dir = seat;
  for (let number = 2; isTaken(dir); number++) dir = `${seat}-${number}`;
  await removeFolder(dir);
  const filled = await fill(workspace, repository, newWorktree(workspace, seat, dir), commit, target.branch);
  return saveRecord({ ...filled, target: nameOf(target), synced: commit });
}

/** Finds the worktree, or makes one that is not set up. */
export async function ensureWorktree(workspace: GitWorkspace, seat: string, target: WorktreeTarget): Promise<Worktree> {
  return (await findWorktree(workspace, seat, target)) ?? makeWorktree(workspace, seat, target);
}

/** Finds or makes a worktree that is set up. `key` names this try at the set-up. */
export async function ensurePrepared(
  workspace: Workspace,
  seat: string,
  target: WorktreeTarget,
  key: string,
): Promise<Worktree> {
  const { root } = workspace.place;
  const found = await findWorktree(workspace, seat, target);
  if (found?.ready) return found;

  if (found || !workspace.config.worktree.reuse) {
    const worktree = found ?? (await makeWorktree(workspace, seat, target));
    return saveRecord(await noteSetUp(workspace, await runSetUp(workspace, worktree, key)));
  }
  const record = await loadRecord(seat);
  if (record && (record.ready || !isPooled(record))) await removeWorktree(root, seat);
  return borrow(workspace, seat, target, key);
}

/** A checkout of a commit, set up for checks and review. */
export const ensureProbe = (workspace: Workspace, commit: string, key: string): Promise<Worktree> =>
  ensurePrepared(workspace, workspace.place.probe, { commit }, key);

/** Saves a delivered row's work, and gives its worktree back if that came from the pool. */
export async function returnToPool(workspace: GitWorkspace, spec: RowFiles, branch: string): Promise<void> {
  const record = await loadRecord(workspace.place.worktree);
  if (!record || !isPooled(record)) return;
  const worktree = await findWorktree(workspace, workspace.place.worktree, { branch });
  if (worktree) await saveWork(workspace, spec, worktree);
  await releaseWorktree(workspace.place.root, workspace.place.worktree);
}

/** Points every worktree at its repository again, as after that has moved. Agents may be at work in them. */
export async function repairWorktrees(home: string): Promise<void> {
  for (const seat of listSeats(home)) {
    const record = await loadRecord(seat);
    if (!record?.dir || !existsSync(record.dir) || !existsSync(resolve(home, record.repo))) continue;
    linkGitDir(await commonDirOf(resolve(home, record.repo)), record.dir, gitDirOf(record));
  }
}

/** Ends the row's processes, saves what is uncommitted, and only then removes its worktrees. */
export async function retireWorktrees(workspace: Workspace, spec: RowSpec, branch: string): Promise<string | null> {
  const { root, dir, runs, worktree, probe } = workspace.place;
  await endRuns(runs);
  const { saved } = await once(join(dir, 'retired.json'), async () => {
    const found = await findWorktree(workspace, worktree, { branch });
    return { saved: found && (await saveWork(workspace, spec, found)) };
  });
  await removeWorktree(root, probe);
  await releaseWorktree(root, worktree);
  await releasePorts(dir);
  return saved;
}
