import { findBranchUse } from '../../adapters/git/branch-use.js';
import { isAncestor, resolveCommit, updateRefs, withRepositoryLock } from '../../adapters/git/repository.js';
import { markLanded } from '../../adapters/project/local-pull-requests.js';
import { keptRef, saveCommit } from '../../adapters/worktrees/make/saving.js';
import { retireWorktrees } from '../../adapters/worktrees/make/worktrees.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import type { Delivered } from './delivered.js';

/**
 * Removes a landed row's worktree, and deletes its branch wherever the branch has no further commits and is not checked
 * out. Returns the ref that keeps any work that did not land.
 */
export async function clearAway(workspace: Workspace, { job, branch, head, pr }: Delivered): Promise<string | null> {
  const { root, home } = workspace.place;
  const saveExtra = async (tip: string | null): Promise<string | null> =>
    tip && tip !== head && !(await isAncestor(root, tip, head)) ? saveCommit(workspace, tip) : null;
  if (pr?.number === null) await markLanded(home, pr);
  const uncommitted = await retireWorktrees(workspace, job.spec, branch);
  const tip = await resolveCommit(root, `refs/heads/${branch}`);
  const extra = await saveExtra(tip);
  // After a squash, only this ref keeps the reviewed commit for `wave diff` and for rows built on it.
  const commands = [`update ${keptRef(workspace, head)} ${head}`];
  if (tip && !extra && !(await findBranchUse(root, branch))) commands.push(`delete refs/heads/${branch} ${tip}`);
  await withRepositoryLock(root, () => updateRefs(root, commands));

  const remote = await openRemote(root, workspace.config);
  if (!remote) return extra ?? uncommitted;
  const there = await remote.fetch(branch);
  const pushed = await saveExtra(there);
  if (there && (there === head || there === pr?.head)) await remote.push(branch, null, there);
  await withRepositoryLock(root, () => updateRefs(root, [`delete refs/remotes/origin/${branch}`]));
  return extra ?? pushed ?? uncommitted;
}
