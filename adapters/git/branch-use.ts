import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { namesIn, textOf } from '../system/files.js';
import { git } from './git.js';
import { commonDirOf } from './settings.js';

interface LinkedWorktree {
  path: string;
  branch: string | null;
  locked: boolean;
}

export async function listWorktrees(root: string): Promise<LinkedWorktree[]> {
  const records = (await git(root, ['worktree', 'list', '--porcelain', '-z'])).split('\0\0').filter(Boolean);
  return records.map((record) => {
    const field = (name: string): string | null =>
      record
        .split('\0')
        .find((line) => line.startsWith(name))
        ?.slice(name.length) ?? null;
    return { path: field('worktree ') ?? '', branch: field('branch refs/heads/'), locked: field('locked') !== null };
  });
}

// No git command says which branch a stopped rebase or bisect will return to, so git's own files are read.

/** Each file names branches that the operation will set or check out when it ends, whatever HEAD is meanwhile. */
const RETURNING = {
  'rebase-merge/head-name': 'a rebase',
  'rebase-merge/update-refs': 'a rebase',
  'rebase-apply/head-name': 'a rebase',
  BISECT_START: 'a bisect',
};

/** Each of these files exists while an operation is stopped on the branch that is checked out. */
const IN_PLACE = {
  MERGE_HEAD: 'a merge',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
  sequencer: 'a cherry-pick or revert',
  'rebase-apply/applying': '`git am`',
};

function operationIn(gitDir: string, branch: string, isCheckedOut: boolean): string | undefined {
  const namesBranch = (file: string): boolean =>
    textOf(join(gitDir, file))
      .split('\n')
      .some((line) => line === branch || line === `refs/heads/${branch}`);
  return (Object.entries(RETURNING).find(([file]) => namesBranch(file)) ??
    Object.entries(IN_PLACE).find(([file]) => isCheckedOut && existsSync(join(gitDir, file))))?.[1];
}

export interface BranchUse {
  /** The user's checkout or worktree. */
  path: string;
  /** The stopped operation that could undo a move of the branch. Null if the branch is only checked out. */
  operation: string | null;
}

/** Where the user is at work on a branch. Null if nowhere. */
export async function findBranchUse(root: string, branch: string): Promise<BranchUse | null> {
  const common = await commonDirOf(root);
  const linked = (await namesIn(join(common, 'worktrees'))).map((name) => {
    const gitDir = join(common, 'worktrees', name);
    return { gitDir, path: dirname(resolve(gitDir, textOf(join(gitDir, 'gitdir')).trim())) };
  });
  const worktrees = await listWorktrees(root);
  const uses = [{ gitDir: common, path: worktrees[0]?.path ?? root }, ...linked].flatMap(({ gitDir, path }) => {
    const isCheckedOut = worktrees.some((worktree) => worktree.path === path && worktree.branch === branch);
    const operation = operationIn(gitDir, branch, isCheckedOut);
    return operation ? { path, operation } : [];
  });
  const checkout = worktrees.find((worktree) => worktree.branch === branch);
  return uses[0] ?? (checkout ? { path: checkout.path, operation: null } : null);
}

/** Says why a branch cannot be moved, and what frees it. */
export const describeUse = (branch: string, { path, operation }: BranchUse): string =>
  operation
    ? `Your checkout at ${path} is in the middle of ${operation} that involves ${branch}, so that branch was left as it is. Finish or abort it`
    : `Your checkout at ${path} is on ${branch}, so that branch was left as it is. Switch to another one`;
