import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { WaveError } from '../../../domain/base/errors.js';
import type { PullRequest } from '../../../domain/task/evidence.js';
import { commitFiles, saveCommit } from '../make/saving.js';
import type { RowFiles } from '../make/staging.js';
import { gitIn } from '../make/worktree-git.js';
import type { GitWorkspace, Workspace } from '../place/place.js';
import { saveRecord, type Worktree } from '../place/record.js';
import { openRemote } from '../place/remote.js';
import { isAccountedFor, readRowBranch, requireUnmoved } from '../place/row-branch.js';

export interface LastSeen {
  branch: string;
  pr: PullRequest | null;
  /**
   * Set for Wave's own adaptation, which keeps an approval and may be undone: the branch must still be at this commit.
   */
  mustBeAt?: string;
}

async function takeIn(
  workspace: GitWorkspace,
  spec: RowFiles,
  worktree: Worktree,
  theirs: string,
  replaces: string,
): Promise<void> {
  const here = gitIn(workspace, worktree);
  const head = await here.git(['rev-parse', 'HEAD']);
  const isMerging = (): boolean => existsSync(join(here.gitDir, 'MERGE_HEAD'));
  const merged = isMerging() ? ['HEAD', 'MERGE_HEAD'] : ['HEAD'];
  if ((await here.git(['rev-list', '--count', theirs, '--not', ...merged, '--'])) === '0' && head !== replaces) return;

  // Git merges into no file that has uncommitted edits.
  const files = await commitFiles(workspace, spec, worktree);
  if (files !== head) await here.run(['reset', '--quiet', files]);
  if (files === replaces) return void (await here.run(['checkout', '-B', worktree.target, theirs]));
  // A conflict leaves markers, which the inspection finds.
  const { exitCode, stderr } = await here.run(['merge', '--ff', '--no-edit', '--no-verify', theirs], { expect: [1] });
  if (exitCode !== 0 && !isMerging()) throw new WaveError(`Commit ${theirs} could not be taken in: ${stderr}`);
  if (head !== replaces) return;
  // The edits are uncommitted again, so that the hooks see them.
  await here.run(['merge', '--quit']);
  await here.run(['update-ref', 'HEAD', theirs]);
}

/**
 * Brings into the worktree whatever people have put on the row's branch, here or on origin. Each such commit is
 * saved too, since a squash or a rebuild keeps only its change.
 */
export async function takeInOutsideCommits(
  workspace: Workspace,
  spec: RowFiles,
  found: Worktree,
  { branch, pr, mustBeAt }: LastSeen,
): Promise<{ worktree: Worktree; fromOrigin: string | null }> {
  const { place, config } = workspace;
  if (mustBeAt) {
    await requireUnmoved(workspace, { branch, pr, head: mustBeAt });
    return { worktree: found, fromOrigin: null };
  }
  const { tip, isOwn } = (await readRowBranch(place, branch)) ?? { tip: found.synced, isOwn: true };
  if (!isOwn) await saveCommit(workspace, tip);
  if (tip !== found.synced) await takeIn(workspace, spec, found, tip, found.synced);
  const worktree = tip === found.synced ? found : await saveRecord({ ...found, synced: tip });

  const there = pr && (await (await openRemote(place.root, config))?.fetch(branch));
  if (!there || there === pr.head) return { worktree, fromOrigin: null };
  if (!(await isAccountedFor(place, there, pr, tip))) {
    await saveCommit(workspace, there);
    await takeIn(workspace, spec, worktree, there, pr.head);
  }
  return { worktree, fromOrigin: there };
}
