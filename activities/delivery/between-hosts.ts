import { resolveCommit } from '../../adapters/git/repository.js';
import { keepHead } from '../../adapters/worktrees/make/saving.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import { baseTip, openRemote } from '../../adapters/worktrees/place/remote.js';
import { othersLocalTip } from '../../adapters/worktrees/place/row-branch.js';
import type { Delivered } from './delivered.js';
import { pushHead, putAway } from './publish.js';

/** Fetches the default branch and every delivered row's branch. Commits travel between hosts only through origin. */
export async function fetchWork(workspace: Workspace, { base }: { job: Job; base: string }): Promise<void> {
  await baseTip(workspace, base);
  await (await openRemote(workspace.place.root, workspace.config))?.fetchRowBranches();
}

/** Gives this host the branch of a row that was delivered from another. */
export async function adoptBranch(workspace: Workspace, request: Delivered): Promise<void> {
  const [{ place }, { branch, head }] = [workspace, request];
  await fetchWork(workspace, request);
  const current = await resolveCommit(place.root, `refs/heads/${branch}`);
  // A person's commit on the branch is left in place, for the row's next step to find.
  if (!(await othersLocalTip(place, branch, head))) await keepHead(workspace, branch, head, current);
}

/** Pushes the branch of a row that ran on another host. The wave's own host then opens the PR. */
export async function pushBranch(workspace: Workspace, request: Delivered): Promise<void> {
  const { root } = workspace.place;
  const remote = await openRemote(root, workspace.config);
  if (remote) await pushHead(workspace, remote, request, request.head);
  await putAway(workspace, request);
}
