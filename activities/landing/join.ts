import pMap from 'p-map';
import { git } from '../../adapters/git/git.js';
import { isAncestor, resolveCommit, updateRefs } from '../../adapters/git/repository.js';
import { redact } from '../../adapters/system/secrets/secrets.js';
import { mergeChange } from '../../adapters/worktrees/merge/change.js';
import { commitTree, mergeAsForge, scratchCommit, someConflicts } from '../../adapters/worktrees/merge/merge.js';
import { findTakenNumbers } from '../../adapters/worktrees/merge/numbered-files.js';
import { RegenerateError } from '../../adapters/worktrees/merge/shared-files.js';
import { droppedCommits, holdsAnyOf } from '../../adapters/worktrees/merge/upstream.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { baseTip, openRemote } from '../../adapters/worktrees/place/remote.js';
import { clip } from '../../domain/base/text.js';
import type { Landed, Obstacle } from '../../domain/row/delivery.js';
import { type EntryCommit, forgeOf, mergeMethodOf, type QueueJob } from '../common/queue-job.js';
import { movedHead } from '../delivery/delivered.js';

export type Joined =
  | { kind: 'joined'; commit: string; tree: string; needsPush: boolean }
  | { kind: 'landed'; landed: Landed }
  /** The train has all of the entry's change already. */
  | { kind: 'empty' }
  | Extract<Obstacle, { kind: 'conflict' | 'head-moved' | 'failed' }>;

/** `dropped` is empty unless commits have left the default branch, and then changes whenever more do. */
export async function lookAtDefaultBranch(
  workspace: Workspace,
  { job, upstream }: { job: QueueJob; upstream: string[] },
): Promise<{ tip: string; dropped: string }> {
  const tip = await baseTip(workspace, job.base);
  const dropped = await droppedCommits(workspace.place.root, upstream, tip);
  return { tip, dropped: dropped.length ? `${dropped.length} from ${dropped[0]}` : '' };
}

/** A row on another host may have pushed a commit that this one has not seen. */
async function fetchIfMissing({ place: { root }, config }: Workspace, { branch, head }: EntryCommit): Promise<void> {
  const remote = await openRemote(root, config);
  if (remote && !(await resolveCommit(root, head))) await remote.fetch(branch);
}

/** The heads that hold a commit which has left the default branch. */
export async function findTainted(
  workspace: Workspace,
  { upstream, tip, entries }: { job: QueueJob; upstream: string[]; tip: string; entries: EntryCommit[] },
): Promise<string[]> {
  const { root } = workspace.place;
  const dropped = await droppedCommits(root, upstream, tip);
  const heads: string[] = [];
  for (const entry of entries) {
    await fetchIfMissing(workspace, entry);
    if (await holdsAnyOf(root, entry.head, tip, dropped)) heads.push(entry.head);
  }
  return heads;
}

/** How the row landed, if it was merged by hand or by an earlier try whose answer was lost. Otherwise null. */
export async function findLanded(
  workspace: Workspace,
  { anchor, head, pr }: EntryCommit,
  { job, tip }: { job: QueueJob; tip: string },
): Promise<Landed | null> {
  const { root } = workspace.place;
  const state = await (await forgeOf(workspace))?.look(pr);
  const isInHistory = await isAncestor(root, head, tip);
  if (state?.state === 'merged' && state.base === job.base)
    return { commit: state.mergeCommit ?? tip, squashed: !isInHistory };
  if (!isInHistory) return null;
  const merges = await git(root, ['rev-list', '--first-parent', '--merges', '--parents', tip, `^${anchor}`]);
  const own = merges.split('\n').find((line) => line.endsWith(` ${head}`));
  return { commit: own?.split(' ')[0] ?? tip, squashed: false };
}

/** The entries that the default branch already has, by row. */
export async function findMerged(
  workspace: Workspace,
  { job, tip, entries }: { job: QueueJob; tip: string; entries: EntryCommit[] },
): Promise<Record<string, Landed>> {
  const entryOf = async (entry: EntryCommit): Promise<[string, Landed][]> => {
    await fetchIfMissing(workspace, entry);
    const landed = await findLanded(workspace, entry, { job, tip });
    return landed ? [[entry.row, landed]] : [];
  };
  return Object.fromEntries((await pMap(entries, entryOf, { concurrency: 4 })).flat());
}

/** Merges one entry onto `before`, which is the train so far. */
export async function joinOne(
  workspace: Workspace,
  { job, tip }: { job: QueueJob; tip: string },
  before: { commit: string; tree: string },
  entry: EntryCommit,
): Promise<Joined> {
  const { root } = workspace.place;
  const { head, subject } = entry;
  await fetchIfMissing(workspace, entry);
  // The train holds the tip, so git finds that merge base by itself.
  const merged = await mergeChange(workspace, before.commit, entry.anchor === tip ? { head } : entry);
  const { tree, conflicts } = merged;
  const landed = conflicts.length || tree === before.tree ? await findLanded(workspace, entry, { job, tip }) : null;
  if (landed) return { kind: 'landed', landed };
  const numbers = await findTakenNumbers(workspace, { onto: before.commit, head, merged });
  const isEmpty = tree === before.tree && !conflicts.length && !entry.gathers;
  if (conflicts.length || numbers.length || isEmpty) {
    const found = await movedHead(workspace, entry);
    if (found) return { kind: 'head-moved', found };
    if (isEmpty) return { kind: 'empty' };
    return { kind: 'conflict', files: someConflicts(conflicts), ...(numbers.length > 0 && { numbers }) };
  }
  const forge = await forgeOf(workspace);
  if (!forge)
    return {
      kind: 'joined',
      tree,
      needsPush: false,
      commit: await commitTree(workspace, tree, [before.commit, head], `Merge ${subject}`),
    };

  const theirs = await mergeAsForge(workspace, before.commit, head);
  const parents =
    (await mergeMethodOf(workspace, forge, job.base)) === 'merge' ? [before.commit, head] : [before.commit];
  const needsPush = theirs.conflicts.length > 0 || theirs.tree !== tree;
  return { kind: 'joined', tree, needsPush, commit: await scratchCommit(root, tree, parents) };
}

export const withTree = async (root: string, commit: string): Promise<{ commit: string; tree: string }> => ({
  commit,
  tree: await git(root, ['rev-parse', `${commit}^{tree}`]),
});

/** Merges the entries onto the train in turn, on no branch, up to the first that does not join. */
export async function joinTrain(
  workspace: Workspace,
  { job, tip, onto, entries }: { job: QueueJob; tip: string; onto: string; entries: EntryCommit[] },
): Promise<{ onto: string; head: string; joined: Joined }[]> {
  const { root, refs } = workspace.place;
  const results = [];
  let train = await withTree(root, onto);
  for (const entry of entries) {
    const joined = await joinOne(workspace, { job, tip }, train, entry).catch((error): Joined => {
      if (error instanceof RegenerateError) return { kind: 'failed', cause: clip(redact(error.message), 3000) };
      throw error;
    });
    results.push({ onto: train.commit, head: entry.head, joined });
    if (joined.kind !== 'joined') break;
    train = joined;
  }
  if (train.commit !== onto) await updateRefs(root, [`update ${refs}/kept/train ${train.commit}`]);
  return results;
}
