import { WaveError } from '../../domain/errors.js';
import { matchesFile } from '../../domain/plan/files.js';
import { someFiles } from '../../domain/row/evidence.js';
import { once } from '../system/files.js';
import type { Workspace } from '../workspace/place.js';
import { runShell } from '../workspace/shell.js';
import { git, runGit } from './git.js';
import { ensureWorktree, removeWorktree } from './worktrees.js';

export interface Merge {
  key: string;
  ours: string;
  theirs: string;
  message: string;
}

export type Merged = { commit: string } | { conflicts: string[] };

/** Merges without a checkout. The tree of a conflicted merge holds markers. */
async function mergeTrees(root: string, ours: string, theirs: string): Promise<{ tree: string; conflicts: string[] }> {
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const [tree, ...conflicts] = (await runGit(root, args, { expect: [1] })).stdout.split('\0').filter(Boolean);
  // An unknown commit also exits 1, but prints no tree.
  if (!tree) throw new WaveError(`git cannot merge ${theirs} into ${ours}: one of them is missing.`);
  return { tree, conflicts };
}

/** Unlike `git commit`, `commit-tree` does not look at `commit.gpgsign` by itself. */
export async function commitTree(
  { place: { root }, config }: { place: { root: string }; config: Workspace['config'] },
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const signs = (await git(root, ['config', '--type=bool', '--default=false', 'commit.gpgsign'])) === 'true';
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent]), ...(signs ? ['-S'] : [])];
  return git(root, args, { input: message, minutes: config.git.minutes });
}

/** The merged tree, with each conflicted file taken from our side and then made again by its command. */
async function regenerate(
  workspace: Workspace,
  { key, ours }: Omit<Merge, 'message'>,
  tree: string,
  files: string[],
  commands: string[],
): Promise<string> {
  const { root, dir } = workspace.place;
  const checkout = `${dir}/merge`;
  const { id } = await ensureWorktree(workspace, checkout, { commit: ours });
  try {
    const env = { GIT_LITERAL_PATHSPECS: '1' };
    // Once, or a retry would undo what a command that it does not run again has written.
    await once(`${dir}/regenerate-${id}-${key}.json`, async () => {
      await git(checkout, ['read-tree', '--reset', '-u', tree]);
      await git(checkout, ['restore', `--source=${ours}`, '--', ...files], { env });
      return {};
    });
    for (const [index, command] of commands.entries()) {
      const { ok, excerpt } = await runShell(workspace, `regenerate-${id}-${key}-${index + 1}`, command, checkout);
      if (!ok) throw new WaveError(`\`${command}\` could not regenerate ${someFiles(files)}:\n${excerpt}`);
    }
    await git(checkout, ['add', '--', ...files], { env });
    return await git(checkout, ['write-tree']);
  } finally {
    if (!workspace.watch.signal.aborted) await removeWorktree(root, checkout);
  }
}

/** The merged tree. A conflict in a shared file is settled by its `regenerate` command; others leave markers. */
async function settleTrees(
  workspace: Workspace,
  merge: Omit<Merge, 'message'>,
): Promise<{ tree: string; conflicts: string[] }> {
  const { tree, conflicts } = await mergeTrees(workspace.place.root, merge.ours, merge.theirs);
  const shared = workspace.config.sharedFiles.filter((entry) => typeof entry !== 'string');
  const commands = conflicts.flatMap((file) => shared.find(({ path }) => matchesFile([path], file))?.regenerate ?? []);
  if (conflicts.length === 0 || commands.length < conflicts.length) return { tree, conflicts };
  return { tree: await regenerate(workspace, merge, tree, conflicts, [...new Set(commands)]), conflicts: [] };
}

/** A merge commit, on no branch. */
export async function mergeCommits(workspace: Workspace, merge: Merge): Promise<Merged> {
  const { tree, conflicts } = await settleTrees(workspace, merge);
  return conflicts.length
    ? { conflicts }
    : { commit: await commitTree(workspace, tree, [merge.ours, merge.theirs], merge.message) };
}

/** The tree of `onto` with the change from `from` to `to`, whatever history they share. */
export async function transplant(
  workspace: Workspace,
  { key, from, to, onto }: { key: string; from: string; to: string; onto: string },
): Promise<{ tree: string; conflicts: string[] }> {
  // Two throwaway children of `from` make it the merge base. Git takes one as an option only from 2.40 on.
  const childWith = (commit: string): Promise<string> =>
    git(workspace.place.root, ['commit-tree', `${commit}^{tree}`, '-p', from], { input: key });
  const { tree, conflicts } = await settleTrees(workspace, {
    key,
    ours: await childWith(onto),
    theirs: await childWith(to),
  });
  return { tree, conflicts: conflicts.slice(0, 50) };
}
