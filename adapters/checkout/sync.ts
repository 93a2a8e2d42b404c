import type { PullRequest } from '../../domain/row/evidence.js';
import { openRemote } from '../git/remote.js';
import { isAncestor, resolveCommit } from '../git/repository.js';
import type { Workspace } from '../workspace/place.js';
import { inside } from './inside.js';
import type { Site, Worktree } from './record.js';
import { saveRecord } from './record.js';

export interface LastSeen {
  branch: string;
  pr: PullRequest | null;
}

async function takeIn(site: Site, worktree: Worktree, theirs: string, replaces: string): Promise<Worktree> {
  const here = inside(site, worktree);
  if ((await here.git(['rev-parse', 'HEAD'])) === replaces) await here.run(['checkout', '-B', worktree.target, theirs]);
  // A conflict leaves markers, which the inspection finds.
  else await here.run(['merge', '--no-edit', '--no-verify', theirs], { expect: [1] });
  return worktree;
}

/** Brings into the worktree whatever people have put on the row's branch, here or on origin. */
export async function takeInOutsideCommits(
  workspace: Workspace,
  given: Worktree,
  { branch, pr }: LastSeen,
): Promise<Worktree> {
  const { root } = workspace.place;
  const local = (await resolveCommit(root, `refs/heads/${branch}`)) ?? given.synced;
  const worktree =
    local === given.synced
      ? given
      : await saveRecord({ ...(await takeIn(workspace, given, local, given.synced)), synced: local });
  const there = pr && (await (await openRemote(root, workspace.config))?.fetch(branch));
  if (!there || there === pr.head || (await isAncestor(root, there, local))) return worktree;
  return takeIn(workspace, worktree, there, pr.head);
}
