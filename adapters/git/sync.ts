import type { PullRequest } from '../../domain/row/evidence.js';
import type { Workspace } from '../workspace/place.js';
import { git, runGit } from './git.js';
import { openRemote } from './remote.js';
import { isAncestor, resolveCommit } from './repository.js';

export interface LastSeen {
  branch: string;
  /** The head as last inspected, if there is one. */
  head: string | null;
  pr: PullRequest | null;
}

/** Brings into the worktree whatever people have put on a delivered row's branch, here or on origin. */
export async function takeInOutsideCommits(workspace: Workspace, { branch, head, pr }: LastSeen): Promise<void> {
  const { root, worktree } = workspace.place;
  const { minutes } = workspace.config.git;
  const local = pr && (await resolveCommit(root, `refs/heads/${branch}`));
  if (!pr || !head || !local) return;
  // A branch that was moved from outside leaves the files behind, and committing them would undo the move.
  if (
    local !== head &&
    (await runGit(worktree, ['diff', '--cached', '--quiet', head, '--'], { expect: [1] })).exitCode === 0
  ) {
    await git(worktree, ['read-tree', '-m', '-u', head, local]);
  }

  const there = await (await openRemote(root, workspace.config))?.fetch(branch);
  if (!there || there === pr.head || (await isAncestor(root, there, local))) return;
  if (local === pr.head) await git(worktree, ['checkout', '-B', branch, there], { minutes });
  // A conflict leaves markers, which the inspection finds.
  else await runGit(worktree, ['merge', '--no-edit', there], { minutes, expect: [1] });
}
