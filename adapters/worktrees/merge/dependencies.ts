// Merges manifests and lock files by their entries, where git has merged them by lines.

import { posix } from 'node:path';
import { shellWord } from '../../../domain/base/text.js';
import { lockFileAt } from '../../../domain/task/dependencies/lock-files.js';
import { isManifest, mergeManifest } from '../../../domain/task/dependencies/manifests.js';
import type { Sides } from '../../../domain/task/dependencies/merge-outlines.js';
import { isFixture } from '../../../domain/task/protection/by-name.js';
import { git, gitLines, runGit } from '../../git/git.js';
import { changedFiles } from '../../git/repository.js';
import { listTree, type TreeEntry } from '../../git/trees.js';
import type { Workspace } from '../place/place.js';
import { editedTree, type MergedTree, mergeTrees } from './merge.js';
import { sharedFileOf } from './shared-files.js';

export interface MergedChange extends MergedTree {
  /** The files in which git's own merge differs from our side. What settles its conflicts touches no others. */
  changed: string[];
}

export interface DependencyDraft {
  /** Git's merge, with the manifests settled. */
  merged: MergedTree;
  /** The lock files that both sides have changed, each with the command that finishes its draft, if it needs one. */
  locks: Map<string, string | undefined>;
  /** The tree of `merged`, with the drafts of those lock files. */
  drafted: string;
}

/** A lock file can be wrong although git saw no conflict in it, so these are all that differ from both sides. */
async function locksOfBoth(root: string, theirs: string, merged: MergedChange): Promise<string[]> {
  const changed = merged.changed.filter(lockFileAt);
  const alsoChanged = changed.length ? await changedFiles(root, theirs, merged.tree) : [];
  const files = [...merged.conflicts.filter(lockFileAt), ...changed.filter((file) => alsoChanged.includes(file))];
  return [...new Set(files)].filter((file) => !isFixture(file));
}

async function mergeBase(root: string, ours: string, theirs: string): Promise<string> {
  const [first = ours, second] = await gitLines(root, ['merge-base', '--all', ours, theirs]);
  return second ? (await mergeTrees(root, first, second)).tree : first;
}

/** Null unless both sides have a plain file there. */
async function readSides(
  root: string,
  commits: Sides<string>,
  path: string,
): Promise<{ texts: Sides<string>; ours: TreeEntry } | null> {
  const entryIn = async (commit: string): Promise<TreeEntry | undefined> =>
    (await listTree(root, commit, [path])).find(({ mode }) => mode.startsWith('100'));
  const [base, ours, theirs] = await Promise.all([commits.base, commits.ours, commits.theirs].map(entryIn));
  if (!ours || !theirs) return null;
  const read = async (id?: string): Promise<string> =>
    id ? (await runGit(root, ['cat-file', 'blob', id])).stdout : '';
  const texts = { base: await read(base?.id), ours: await read(ours.id), theirs: await read(theirs.id) };
  return { texts, ours };
}

export async function draftDependencies(
  workspace: Workspace,
  ours: string,
  theirs: string,
  byGit: MergedChange,
): Promise<DependencyDraft> {
  const { place, config } = workspace;
  const { root } = place;
  const manifests = byGit.conflicts.filter((file) => isManifest(file) && !sharedFileOf(config, file)?.regenerate);
  const lockFiles = (await locksOfBoth(root, theirs, byGit)).filter((file) => !sharedFileOf(config, file)?.merge);
  const locks: DependencyDraft['locks'] = new Map();
  if (!manifests.length && !lockFiles.length) return { merged: byGit, locks, drafted: byGit.tree };

  const commits = { base: await mergeBase(root, ours, theirs), ours, theirs };
  const entryOf = async ({ mode, path }: TreeEntry, input: string): Promise<string> =>
    `${mode} ${await git(root, ['hash-object', '-w', '--stdin'], { input })}\t${path}\0`;
  const settled = new Map<string, string>();
  for (const path of manifests) {
    const sides = await readSides(root, commits, path);
    const text = sides && mergeManifest(path, sides.texts);
    if (sides && text !== null) settled.set(path, await entryOf(sides.ours, text));
  }
  let drafts = '';
  for (const path of lockFiles) {
    const [sides, lock] = [await readSides(root, commits, path), lockFileAt(path)];
    if (!sides) continue;
    const text = lock?.draft?.(sides.texts);
    drafts += text ? await entryOf(sides.ours, text) : `${sides.ours.line}\0`;
    const command = lock?.command?.(sides.texts.ours, config.worktree.setup);
    locks.set(path, command && `cd ${shellWord(`./${posix.dirname(path)}`)} || exit; ${command}`);
  }
  const tree = await editedTree(workspace, byGit.tree, [...settled.values()].join(''));
  const merged = { tree, conflicts: byGit.conflicts.filter((file) => !settled.has(file)) };
  return { merged, locks, drafted: await editedTree(workspace, tree, drafts) };
}

/**
 * If a manifest or a lock file conflicts, counts all that differ from `side` as conflicts. A commit that has them as
 * `side` does can be set up, where a strict install would refuse one side's lock file with the other's manifest.
 */
export async function installable({ place }: Workspace, merged: MergedTree, side: string): Promise<MergedTree> {
  const isInput = (file: string): boolean => isManifest(file) || lockFileAt(file) !== undefined;
  if (!merged.conflicts.some(isInput)) return merged;
  const changed = (await changedFiles(place.root, side, merged.tree)).filter(isInput);
  return { ...merged, conflicts: [...new Set([...merged.conflicts, ...changed])] };
}
