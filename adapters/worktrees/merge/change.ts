// Merges a row's change, and settles the conflicts that need no agent.

import { isManifest } from '../../../domain/task/dependencies/manifests.js';
import { changedFiles } from '../../git/repository.js';
import type { Workspace } from '../place/place.js';
import { draftDependencies, type MergedChange } from './dependencies.js';
import { commitTree, mergeTrees, scratchCommit, someConflicts, withoutMarkers } from './merge.js';
import { RegenerateError, regenerate, sharedFileOf, unionSettings } from './shared-files.js';

/** A row's own change: whatever `head` holds beyond `anchor`. With no anchor, git finds the merge base. */
export interface BranchChange {
  anchor?: string;
  head: string;
}

/**
 * The tree of `onto` with a row's own change, whatever history they share. Git's own merge base would lie before
 * blockers that were squashed or commits that were dropped, and would bring back what the row or a person removed.
 */
export async function mergeChange(
  workspace: Workspace,
  onto: string,
  { anchor, head }: BranchChange,
): Promise<MergedChange> {
  const { place, config } = workspace;
  const ours = anchor && anchor !== onto ? await scratchCommit(place.root, `${onto}^{tree}`, [onto, anchor]) : onto;
  let byGit = await mergeTrees(place.root, ours, head);
  const unions = byGit.conflicts.filter((file) => sharedFileOf(config, file)?.merge === 'union');
  if (unions.length) byGit = await mergeTrees(place.root, ours, head, await unionSettings(workspace, unions));

  const changed = await changedFiles(place.root, ours, byGit.tree);
  const { locks, drafted, ...draft } = await draftDependencies(workspace, ours, head, { ...byGit, changed });
  const merged = { ...draft.merged, changed };
  const ownCommand = (file: string): string | undefined => sharedFileOf(config, file)?.regenerate;
  const others = merged.conflicts.filter((file) => !locks.has(file));
  // A user's command may read any file, so it cannot run beside conflict markers. A lock file needs only the manifests.
  const generated = others.every(ownCommand) ? others : [];
  const conflicts = others.filter((file) => !generated.includes(file));
  const files = [...locks.keys(), ...generated];
  if (!files.length || conflicts.some(isManifest)) return merged;

  const commands = [...new Set(files.flatMap((file) => ownCommand(file) ?? locks.get(file) ?? []))];
  const tree = await withoutMarkers(workspace, { tree: drafted, conflicts: generated }, onto);
  try {
    const made = commands.length ? await regenerate(workspace, { onto, tree, files }, commands) : tree;
    return { tree: made, conflicts, changed };
  } catch (error) {
    // Packages that do not go together are for a Worker to mend. A user's own command is for the user.
    const isUsers = !conflicts.length && merged.conflicts.some(ownCommand);
    if (error instanceof RegenerateError && !isUsers) return merged;
    throw error;
  }
}

/** A merge commit, on no branch. */
export async function mergeCommits(
  workspace: Workspace,
  onto: string,
  change: BranchChange,
  message: string,
): Promise<{ commit: string } | { conflicts: string[] }> {
  const { tree, conflicts } = await mergeChange(workspace, onto, change);
  return conflicts.length
    ? { conflicts: someConflicts(conflicts) }
    : { commit: await commitTree(workspace, tree, [onto, change.head], message) };
}
