import { join } from 'node:path';
import { findBranchUse } from '../../adapters/git/branch-use.js';
import { asPlaceholder, holdsPlaceholder } from '../../adapters/git/placeholders.js';
import { isAncestor, resolveCommit } from '../../adapters/git/repository.js';
import { once } from '../../adapters/system/files.js';
import {
  dropCarriedFiles,
  ensureRowWorktree,
  leaveTakenFolder,
} from '../../adapters/worktrees/commit/taken-worktree.js';
import { moveTo } from '../../adapters/worktrees/make/fill.js';
import { keepHead, saveAside, saveCommit } from '../../adapters/worktrees/make/saving.js';
import { gitIn } from '../../adapters/worktrees/make/worktree-git.js';
import { findWorktree } from '../../adapters/worktrees/make/worktrees.js';
import { anchorOn } from '../../adapters/worktrees/merge/branches.js';
import { type BranchChange, mergeChange, mergeCommits } from '../../adapters/worktrees/merge/change.js';
import { fastForward } from '../../adapters/worktrees/merge/checkout.js';
import { installable } from '../../adapters/worktrees/merge/dependencies.js';
import { commitTree, someConflicts, withoutMarkers } from '../../adapters/worktrees/merge/merge.js';
import { droppedCommits, holdsAnyOf } from '../../adapters/worktrees/merge/upstream.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { baseTip, openRemote } from '../../adapters/worktrees/place/remote.js';
import { requireUnmoved } from '../../adapters/worktrees/place/row-branch.js';
import { commitSubject } from '../../domain/agents/commit-subject.js';
import { listed } from '../../domain/base/text.js';
import type { Base, Obstacle } from '../../domain/row/delivery.js';
import { forgeOf, mergeMethodOf } from '../common/queue-job.js';
import { type Delivered, type DeliveredTry, movedHead } from './delivered.js';
import { pushHead } from './publish.js';

export interface Rebased {
  anchor: string;
  head: string;
  /** The files that now hold conflict markers in the worktree. In the commit, those files are as in the anchor. */
  conflicts: string[];
  upstream: string[];
}

type Onto = () => Promise<Pick<Rebased, 'anchor' | 'upstream'>>;

/** Puts the row's own change on a new anchor. The result is saved, since a retry would make a different commit. */
function replant(
  workspace: Workspace,
  request: DeliveredTry,
  onto: Onto,
  message: string | null,
): Promise<Rebased & { tree: string | null }> {
  const { job, key, anchor: from, head: to } = request;
  return once(join(workspace.place.dir, `rebased-${key}.json`), async () => {
    const { anchor, upstream } = await onto();
    if (from === to) return { anchor, upstream, conflicts: [], head: anchor, tree: null };
    const merged = await mergeChange(workspace, anchor, { anchor: from, head: to });
    const tree = await withoutMarkers(workspace, await installable(workspace, merged, anchor), anchor);
    const forge = message ? await forgeOf(workspace) : null;
    // A forge that merges by rebasing drops merge commits, and with them their resolutions of conflicts.
    const merge = forge && (await mergeMethodOf(workspace, forge, request.base)) === 'rebase' ? null : message;
    const subject = commitSubject(job.spec, request.title);
    const isMarked = !merge && (await holdsPlaceholder(workspace.place.root, to, [from]));
    const head = await commitTree(
      workspace,
      tree,
      merge ? [to, anchor] : [anchor],
      merge ?? (isMarked ? asPlaceholder(subject) : subject),
    );
    return { anchor, upstream, head, conflicts: someConflicts(merged.conflicts), tree: merged.tree };
  });
}

/** Puts the row's branch and worktree at a commit, first saving whatever they hold. */
async function moveBranch(workspace: Workspace, request: Delivered, commit: string): Promise<void> {
  const { place } = workspace;
  const { job, branch, head } = request;
  // The tip is read before the check, so that git refuses the move if someone commits in between.
  const current = await resolveCommit(place.root, `refs/heads/${branch}`);
  if (current !== commit) await requireUnmoved(workspace, request);
  await keepHead(workspace, branch, commit, current);
  await saveCommit(workspace, head, 'kept');

  await leaveTakenFolder(workspace, branch, null);
  await dropCarriedFiles(place);
  const worktree = await findWorktree(workspace, place.worktree, { branch });
  if (
    !worktree ||
    (worktree.synced === commit && (await gitIn(workspace, worktree).git(['rev-parse', 'HEAD'])) === commit)
  )
    return;
  await saveAside(workspace, job.spec, worktree);
  await moveTo(workspace, worktree, branch, commit);
}

/** Moves the branch. Conflict markers go only into the worktree, for the Worker to resolve. */
async function checkOut(
  workspace: Workspace,
  request: DeliveredTry,
  { tree, ...rebased }: Rebased & { tree: string | null },
): Promise<Rebased> {
  await moveBranch(workspace, request, rebased.head);
  if (tree && rebased.conflicts.length) {
    const worktree = await ensureRowWorktree(workspace, request.branch, request.key);
    await gitIn(workspace, worktree).run(['read-tree', '--reset', '-u', tree]);
  }
  return rebased;
}

/**
 * Puts the row's change on its blockers as they are now. The old anchor's commits are left out, so that the work of a
 * parked blocker cannot land with this row.
 */
export async function rebuild(
  workspace: Workspace,
  request: DeliveredTry & { bases: Base[]; onDefault: boolean },
): Promise<Rebased> {
  const onto: Onto = async () => {
    const upstream = request.onDefault ? [await baseTip(workspace, request.base)] : [];
    const bases = [...upstream.map((head) => ({ row: request.base, head, edition: 0 })), ...request.bases];
    return { anchor: await anchorOn(workspace, request.anchor, bases), upstream };
  };
  return checkOut(workspace, request, await replant(workspace, request, onto, null));
}

/** Merges each change onto the last. `whole` is false if one conflicted, and was left out. */
async function stack(
  workspace: Workspace,
  start: string,
  changes: (BranchChange & { row: string })[],
): Promise<{ commit: string; whole: boolean }> {
  let [commit, whole] = [start, true];
  for (const change of changes) {
    if (await isAncestor(workspace.place.root, change.head, commit)) continue;
    const message = `Merge ${change.row}, for ${workspace.ref.row} to build on`;
    const merged = (await isAncestor(workspace.place.root, commit, change.head))
      ? { commit: change.head }
      : await mergeCommits(workspace, commit, change, message);
    if ('commit' in merged) commit = merged.commit;
    else whole = false;
  }
  return { commit, whole };
}

/** Merges the default branch into the row, and `bases`, which are all the unlanded rows that the row must sit on. */
export async function adapt(workspace: Workspace, request: DeliveredTry & { bases: Base[] }): Promise<Rebased> {
  const { base, bases, job } = request;
  const onto: Onto = async () => {
    const tip = await baseTip(workspace, base);
    const stacked = await stack(workspace, tip, bases);
    // If a base conflicts with the newer default branch, build on the old anchor, so that nothing it held is lost.
    const heads = [...bases, { row: base, head: tip }].map(({ row, head }) => ({ row, head }));
    const { commit } = stacked.whole ? stacked : await stack(workspace, request.anchor, heads);
    return { anchor: commit, upstream: [tip] };
  };
  const message = `Merge ${listed([base, ...bases.map(({ row }) => row)])} into ${job.ref.row}`;
  return checkOut(workspace, request, await replant(workspace, request, onto, message));
}

export const resetBranch = (workspace: Workspace, request: Delivered & { to: string }): Promise<void> =>
  moveBranch(workspace, request, request.to);

/** Merges the default branch in, settling what needs no agent, so that a forge's own merge gives the right tree. */
export async function restack(
  workspace: Workspace,
  request: DeliveredTry,
): Promise<Pick<Rebased, 'anchor' | 'head'> | Extract<Obstacle, { kind: 'head-moved' | 'conflict' }>> {
  const { root } = workspace.place;
  const { base, branch, job } = request;
  const onto: Onto = async () => ({ anchor: await baseTip(workspace, base), upstream: [] });
  const { anchor, head, conflicts } = await replant(workspace, request, onto, `Merge ${base} into ${job.ref.row}`);
  const found = await movedHead(workspace, request);
  if (found && found !== head) return { kind: 'head-moved', found };
  if (conflicts.length) return { kind: 'conflict', files: conflicts };

  // A restack adds only the default branch to reviewed work, so a person's checkout of the branch may be moved too.
  if ((await findBranchUse(root, branch)) && (await isAncestor(root, request.head, head)))
    await fastForward(workspace, branch, request.head, head);
  await moveBranch(workspace, request, head);
  const remote = await openRemote(root, workspace.config);
  if (remote) await pushHead(workspace, remote, request, head);
  return { anchor, head };
}

/** Whether the head holds a commit that was removed from the default branch, which a push would publish again. */
export async function holdsDroppedCommit(
  workspace: Workspace,
  { base, head, upstream }: Delivered & { upstream: string[] },
): Promise<boolean> {
  const { root } = workspace.place;
  const tip = await baseTip(workspace, base);
  return holdsAnyOf(root, head, tip, await droppedCommits(root, upstream, tip));
}
