// Merges are computed in the user's repository with `git merge-tree`, and need no checkout. Their result is a tree or a
// commit on no branch, so nothing is left to abort after a conflict or a crash. Only checkout.ts moves a branch that
// the user may have checked out.

import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ownMessage } from '../../../domain/agents/commit-subject.js';
import { WaveError } from '../../../domain/base/errors.js';
import { git, gitPaths } from '../../git/git.js';
import { recentCommits } from '../../git/repository.js';
import { commonDirOf, type GitRepository, hasHook, isOn, readRepository } from '../../git/settings.js';
import { listTree, nullId } from '../../git/trees.js';
import { oneAtATime } from '../../system/one-at-a-time.js';
import { withoutSecrets } from '../../system/secrets/outgoing.js';
import type { RepositoryWorkspace, Workspace } from '../place/place.js';

/** A tree, which holds markers in the files that conflict. */
export interface MergedTree {
  tree: string;
  conflicts: string[];
}

const MOST_CONFLICTS = 50;

/** Merges without a checkout. */
export async function mergeTrees(
  root: string,
  ours: string,
  theirs: string,
  settings: string[] = [],
  env?: Record<string, string>,
): Promise<MergedTree> {
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const flags = settings.flatMap((setting) => ['-c', setting]);
  const [tree, ...conflicts] = await gitPaths(root, [...flags, ...args], { expect: [1], env });
  // An unknown commit also exits 1, but prints no tree.
  if (!tree) throw new WaveError(`git cannot merge ${theirs} into ${ours}: one of them is missing.`);
  return { tree, conflicts };
}

/** Merges as a forge does: with no merge driver of the user's or the repository's. */
export async function mergeAsForge(
  { place: { root, dir } }: Workspace,
  ours: string,
  theirs: string,
): Promise<MergedTree> {
  const empty = join(dir, 'no-attributes');
  await mkdir(empty, { recursive: true });
  const env = { GIT_DIR: await commonDirOf(root), GIT_WORK_TREE: empty, GIT_INDEX_FILE: join(empty, 'index') };
  return mergeTrees(empty, ours, theirs, ['core.attributesFile=/dev/null'], env);
}

/** Unlike `git commit`, `commit-tree` does not look at `commit.gpgsign` by itself. */
export async function commitTree(
  { place: { root }, config }: RepositoryWorkspace,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const repository = await readRepository(root);
  const signs = isOn(repository, 'commit.gpgsign');
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent]), ...(signs ? ['-S'] : [])];
  const input = await withoutSecrets(await inProjectStyle(repository, parents, message));
  return git(root, args, { input, minutes: config.git.minutes });
}

/** Words Wave's own message in the project's style. No hook sees it here, but the server or CI may apply the rules. */
async function inProjectStyle(repository: GitRepository, parents: string[], message: string): Promise<string> {
  const { root } = repository;
  const parent = parents.at(-1);
  const hasRules = hasHook(repository, 'commit-msg') || existsSync(join(root, '.husky/commit-msg'));
  if (!hasRules || !parent || !/^(Merge|Mark) /.test(message)) return message;
  return ownMessage(
    message,
    (await recentCommits(root, parent)).slice(0, 8).map(({ subject }) => subject),
  );
}

/** A commit that only serves to compute with, and so is never signed. */
export function scratchCommit(root: string, tree: string, parents: string[]): Promise<string> {
  return git(root, ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], { input: 'Scratch' });
}

/** As many conflicts as a workflow's history may hold. */
export const someConflicts = (conflicts: string[]): string[] => conflicts.slice(0, MOST_CONFLICTS);

/** The merged tree with each conflicted file as `side` has it, so that it can be committed with no marker. */
export async function withoutMarkers(
  workspace: Workspace,
  { tree, conflicts }: MergedTree,
  side: string,
): Promise<string> {
  if (!conflicts.length) return tree;
  const kept = (await listTree(workspace.place.root, side, conflicts, '-r')).map(({ line }) => line);
  const removed = conflicts.map((path) => `0 ${nullId(tree)}\t${path}`);
  return editedTree(workspace, tree, [...removed, ...kept].map((line) => `${line}\0`).join(''));
}

/** The tree of a commit or tree, after these lines of `git update-index -z --index-info`. */
export function editedTree(
  { place: { root, dir } }: Pick<Workspace, 'place'>,
  parent: string,
  lines: string,
): Promise<string> {
  const env = { GIT_INDEX_FILE: join(dir, 'record.index') };
  return oneAtATime(env.GIT_INDEX_FILE, async () => {
    await mkdir(dir, { recursive: true });
    await rm(`${env.GIT_INDEX_FILE}.lock`, { force: true });
    await git(root, ['read-tree', parent], { env });
    await git(root, ['update-index', '-z', '--index-info'], { env, input: lines });
    return git(root, ['write-tree'], { env });
  });
}
