// A war room's documents grow on one local branch. A person may check it out to read them, or commit on it.

import { findBranchUse } from '../../adapters/git/branch-use.js';
import { isAncestor, resolveCommit, updateRefs } from '../../adapters/git/repository.js';
import { fastForward } from '../../adapters/worktrees/merge/checkout.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { WaveError } from '../../domain/base/errors.js';

export async function advanceRoomBranch(
  workspace: Pick<Workspace, 'place' | 'config'>,
  branch: string,
  head: string,
): Promise<void> {
  const { root } = workspace.place;
  const tip = await resolveCommit(root, `refs/heads/${branch}`);
  if (!tip) return updateRefs(root, [`create refs/heads/${branch} ${head}`]);
  if (!(await isAncestor(root, tip, head)))
    throw new WaveError(
      `${branch} has a commit that the room did not make, ${tip.slice(0, 10)}. Keep it under another name: git branch --move ${branch} NAME`,
    );
  await fastForward(workspace, branch, tip, head);
}

/** Leaves a branch that a person has checked out, or has moved from `head`. */
export async function dropRoomBranch(root: string, branch: string, head: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  if ((await resolveCommit(root, ref)) === head && !(await findBranchUse(root, branch)))
    await updateRefs(root, [`delete ${ref} ${head}`]);
}
