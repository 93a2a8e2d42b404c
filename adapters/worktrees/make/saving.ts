import { randomUUID } from 'node:crypto';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { findBranchUse } from '../../git/branch-use.js';
import { git } from '../../git/git.js';
import { resolveCommit, updateRefs } from '../../git/repository.js';
import { isFileBelow } from '../../system/untrusted-files.js';
import type { GitWorkspace, Workspace } from '../place/place.js';
import type { Worktree } from '../place/record.js';
import { leftRef, requireUnused } from '../place/row-branch.js';
import { importCommit, isObjectId } from './import-commits.js';
import { type RowFiles, stage } from './staging.js';
import { keepStrandedWork, presentSubmodules } from './submodules.js';
import { gitIn, type WorktreeGit } from './worktree-git.js';

// Nothing that an agent wrote may vanish with its worktree, so it is first saved to a ref in the user's repository.

export const keptRef = ({ place }: Pick<Workspace, 'place'>, commit: string, as: 'saved' | 'kept' = 'kept'): string =>
  `${place.refs}/${as}/${commit.slice(0, 12)}`;

/** Keeps a commit that is about to lose its name. A `saved` one stays until the default branch has it; a `kept` one until its wave closes. */
export async function saveCommit(
  { place }: Pick<Workspace, 'place'>,
  commit: string,
  as: 'saved' | 'kept' = 'saved',
): Promise<string> {
  const ref = keptRef({ place }, commit, as);
  await updateRefs(place.root, [`update ${ref} ${commit}`]);
  return ref;
}

/** Moves the row's branch from where it was seen, and keeps that commit until the wave closes, whatever becomes of the branch. */
export async function keepHead(
  { place }: Pick<Workspace, 'place'>,
  branch: string,
  head: string,
  from: string | null,
): Promise<void> {
  if (from && from !== head) await requireUnused(place.root, branch);
  await updateRefs(place.root, [
    from ? `update refs/heads/${branch} ${head} ${from}` : `create refs/heads/${branch} ${head}`,
    ...[keptRef({ place }, head), leftRef(place.refs)].map((name) => `update ${name} ${head}`),
  ]);
}

export async function saveFromWorktree(workspace: GitWorkspace, worktree: Worktree, commit: string): Promise<string> {
  await importCommit(gitIn(workspace, worktree), workspace.place.root, commit, worktree.synced);
  return saveCommit(workspace, commit);
}

/** Saves the worktree's stashes, and its commits on other branches than the one that it is on. */
async function saveSideWork(workspace: GitWorkspace, worktree: Worktree, here: WorktreeGit): Promise<string[]> {
  const args = ['for-each-ref', '--format=%(objectname) %(refname)', '--no-merged=HEAD', 'refs/heads/', 'refs/stash'];
  const refs = await here.git(args);
  const stashes = refs.endsWith(' refs/stash') ? await here.git(['stash', 'list', '--format=%H']) : '';
  const commits = [...new Set(`${refs}\n${stashes}`.split(/\s/).filter(isObjectId))];
  if (!commits.length) return [];
  const found = await git(workspace.place.root, ['cat-file', '--batch-check'], { input: `${commits.join('\n')}\n` });
  const missing = commits.filter((commit) => found.includes(`${commit} missing`));
  return pMap(missing, (commit) => saveFromWorktree(workspace, worktree, commit), { concurrency: 1 });
}

/** The worktree's files as a commit on its head. Neither the branch nor the index is touched. */
export async function commitFiles(
  workspace: GitWorkspace,
  spec: RowFiles,
  worktree: Worktree,
  present?: string[],
  here = gitIn(workspace, worktree),
): Promise<string> {
  const flags = ['--porcelain=v2', '--branch', '--untracked-files=normal', '--ignore-submodules=none'];
  const status = await here.git(['status', ...flags]);
  if (!/^[^#]/m.test(status) && status.includes(`# branch.oid ${worktree.synced}`)) return worktree.synced;
  const index = join(here.gitDir, 'index');
  const env = { GIT_INDEX_FILE: join(here.gitDir, `saving-${randomUUID()}`) };
  // With the index's record of the files, git need not read them all.
  if (isFileBelow(here.gitDir, index)) await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
  const submodules = present ?? Object.keys(await presentSubmodules(workspace, worktree));
  const last = await stage({ workspace, here, worktree, spec, submodules, env }, () =>
    here.git(['log', '-1', '--no-show-signature', '--format=%H %T %cI', 'HEAD', '--']),
  );
  const tree = await here.git(['write-tree'], { env });
  const [head = '', headTree, date = ''] = last.split(' ');
  if (tree === headTree) return head;
  // With the head's date, the same files always make the same commit, and so are saved only once.
  const dates = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  return here.git(['commit-tree', tree, '-p', head], { input: `Uncommitted work of ${spec.id}`, env: dates });
}

/** Puts the worktree's commits on its branch, and whatever the branch then lacks on a ref. Returns that ref, if any. */
export async function saveWork(workspace: GitWorkspace, spec: RowFiles, worktree: Worktree): Promise<string | null> {
  const { root } = workspace.place;
  const [{ target, synced }, here] = [worktree, gitIn(workspace, worktree)];
  const submodules = await presentSubmodules(workspace, worktree);
  await keepStrandedWork(workspace, worktree, submodules);
  const [files, side] = await Promise.all([
    commitFiles(workspace, spec, worktree, Object.keys(submodules), here),
    saveSideWork(workspace, worktree, here),
  ]);
  if (files === synced) return side[0] ?? null;
  const tip = await resolveCommit(root, `refs/heads/${target}`);
  const own = await here.git(['rev-parse', '--verify', '--quiet', `refs/heads/${target}`], { expect: [1] });
  const advances = own && own !== synced && tip === synced && !(await findBranchUse(root, target));
  if (advances) {
    await importCommit(here, root, own, synced);
    await updateRefs(root, [`update refs/heads/${target} ${own} ${tip}`]);
  }
  return files === own && (advances || tip === own) ? (side[0] ?? null) : saveFromWorktree(workspace, worktree, files);
}

/** As `saveWork`, but it leaves the branch alone. */
export const saveAside = (workspace: GitWorkspace, spec: RowFiles, worktree: Worktree): Promise<string | null> =>
  saveWork(workspace, spec, { ...worktree, target: worktree.synced });
