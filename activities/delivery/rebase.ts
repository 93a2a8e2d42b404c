import { join } from 'node:path';
import { anchorOn } from '../../adapters/git/branches.js';
import { keepHead, saveCommit, saveUncommitted } from '../../adapters/git/commit.js';
import { git } from '../../adapters/git/git.js';
import { commitTree, transplant } from '../../adapters/git/merge.js';
import { baseTip, openRemote } from '../../adapters/git/remote.js';
import { ensureWorktree } from '../../adapters/git/worktrees.js';
import { once } from '../../adapters/system/files.js';
import type { Workspace } from '../../adapters/workspace/place.js';
import { commitSubject } from '../../domain/documents/pull-request.js';
import type { Base } from '../../domain/orders.js';
import type { Obstacle } from '../../domain/row/delivery.js';
import { type Keyed, movedHead } from './delivered.js';
import { pushHead } from './publish.js';

export interface Rebased {
  anchor: string;
  head: string;
  /** Files that now hold conflict markers. */
  conflicts: string[];
}

/** The row's own change on a new anchor. It is remembered, since making it again would give another commit. */
function replant(
  workspace: Workspace,
  request: Keyed,
  onto: () => Promise<string>,
  keepsHistory: boolean,
): Promise<Rebased> {
  const { job, key, anchor: from, head: to, base } = request;
  return once(join(workspace.place.dir, `rebased-${key}.json`), async () => {
    const anchor = await onto();
    if (from === to) return { anchor, conflicts: [], head: anchor };
    const { tree, conflicts } = await transplant(workspace, { key, from, to, onto: anchor });
    const message = keepsHistory ? `Merge ${base} into ${job.ref.row}` : commitSubject(job.spec);
    return {
      anchor,
      conflicts,
      head: await commitTree(workspace, tree, keepsHistory ? [to, anchor] : [anchor], message),
    };
  });
}

/** Puts the row's branch and worktree at a commit, first saving whatever they hold. */
async function moveBranch(workspace: Workspace, { job, branch }: Keyed, commit: string): Promise<void> {
  const { worktree } = workspace.place;
  const record = await ensureWorktree(workspace, worktree, { branch });
  await keepHead(workspace, commit);
  const current = await git(worktree, ['rev-parse', 'HEAD']);
  if (current === commit) return;
  if (!(await saveUncommitted(workspace, job.spec, branch, record))) await saveCommit(workspace, current, 'kept');
  await git(worktree, ['checkout', '--force', '-B', branch, commit], { minutes: workspace.config.git.minutes });
}

/** The old blockers' commits are left out of the new history, so a parked one's code cannot land with it. */
export async function rebuild(workspace: Workspace, request: Keyed & { bases: Base[] }): Promise<Rebased> {
  const onto = async (): Promise<string> =>
    anchorOn(workspace, request.key, await baseTip(workspace, request.base), request.bases);
  const rebuilt = await replant(workspace, request, onto, false);
  await moveBranch(workspace, request, rebuilt.head);
  return rebuilt;
}

export async function adapt(workspace: Workspace, request: Keyed): Promise<Rebased> {
  const merged = await replant(workspace, request, () => baseTip(workspace, request.base), true);
  await moveBranch(workspace, request, merged.head);
  return merged;
}

/**
 * Merges the default branch in, with the row's anchor as the merge base. Git's own base would lie before the
 * squashed blockers, and would bring back a file that the row deleted from them.
 */
export async function restack(workspace: Workspace, request: Keyed): Promise<Omit<Rebased, 'conflicts'> | Obstacle> {
  const { root } = workspace.place;
  const { anchor, head, conflicts } = await replant(workspace, request, () => baseTip(workspace, request.base), true);
  const found = await movedHead(workspace, request);
  if (found && found !== head) return { kind: 'head-moved', found };
  if (conflicts.length) return { kind: 'conflict', files: conflicts };
  const remote = await openRemote(root, workspace.config);
  if (remote) await pushHead(root, remote, request, head);
  await moveBranch(workspace, request, head);
  return { anchor, head };
}
