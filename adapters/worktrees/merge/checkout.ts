import { messageOf, WaveError } from '../../../domain/base/errors.js';
import type { FileEdit, Snapshot } from '../../../domain/task/plan-row.js';
import { describeUse, findBranchUse } from '../../git/branch-use.js';
import { git, runGit } from '../../git/git.js';
import { isAncestor, updateRefs } from '../../git/repository.js';
import { listTree, nullId } from '../../git/trees.js';
import { realOrSame } from '../../system/files.js';
import type { GitWorkspace } from '../place/place.js';
import { commitTree, editedTree } from './merge.js';

/**
 * The user's checkout of a branch that is about to move. Throws during an operation whose abort would undo the move.
 */
async function checkoutOf(root: string, branch: string): Promise<string | undefined> {
  const use = await findBranchUse(root, branch);
  if (use?.operation) throw new WaveError(`${describeUse(branch, use)}, then retry.`);
  return use?.path;
}

/** Moves a local branch forward. Where the user has it checked out, git refuses rather than overwrite their changes. */
export async function fastForward(
  { place: { root }, config }: GitWorkspace,
  branch: string,
  from: string,
  to: string,
): Promise<void> {
  const checkout = await checkoutOf(root, branch);
  if (!checkout) return updateRefs(root, [`update refs/heads/${branch} ${to} ${from}`]);
  try {
    // A hook might run code that has just landed, outside the sandbox.
    const hooks = config.sandbox.enabled ? ['-c', 'core.hooksPath=/dev/null'] : [];
    await git(checkout, [...hooks, 'merge', '--ff-only', '--no-autostash', '--no-overwrite-ignore', to], {
      minutes: config.git.minutes,
      uninterruptible: true,
    });
  } catch (error) {
    if (!(error instanceof WaveError)) throw error;
    throw new WaveError(
      `Your checkout of ${branch} cannot be fast-forwarded, and was left as it is. Commit or move your changes, then retry.\n${messageOf(error)}`,
    );
  }
  if (!(await isAncestor(root, to, `refs/heads/${branch}`)))
    throw new WaveError(`Your checkout left ${branch} just as Wave moved it, so its HEAD moved instead. Retry.`);
}

/** The files of one commit, as a source reads them. */
export function committedFiles(root: string, commit: string): Snapshot {
  async function read(path: string): Promise<string | null> {
    const isThere = (await listTree(root, commit, [path])).length > 0;
    return isThere ? (await runGit(root, ['cat-file', 'blob', `${commit}:${path}`])).stdout : null;
  }
  return { read };
}

/** What `git update-index --index-info` needs to make these edits. */
export async function indexLines(root: string, edits: FileEdit[], parent: string): Promise<string> {
  const lines = edits.map(async ({ path, text }) => {
    if (text === null) return `0 ${nullId(parent)}\t${path}\0`;
    const [entry] = await listTree(root, parent, [path]);
    const id = await git(root, ['hash-object', '-w', '--no-filters', '--stdin'], { input: text });
    return `${entry?.mode ?? '100644'} ${id}\t${path}\0`;
  });
  return (await Promise.all(lines)).join('');
}

/** A commit of these edits alone, on no branch. */
export async function commitEdits(
  workspace: GitWorkspace,
  parent: string,
  lines: string,
  message: string,
): Promise<string> {
  return commitTree(workspace, await editedTree(workspace, parent, lines), [parent], message);
}

/** Moves a branch onto a commit of `commitEdits`. The files at `root` hold the edits already, beside the user's own. */
export async function adoptEdits(
  workspace: GitWorkspace,
  branch: string,
  from: string,
  to: string,
  lines: string,
): Promise<void> {
  const { root } = workspace.place;
  const checkout = await checkoutOf(root, branch);
  if (checkout && (await realOrSame(checkout)) !== (await realOrSame(root)))
    return fastForward(workspace, branch, from, to);
  if (checkout) await git(checkout, ['update-index', '-z', '--index-info'], { input: lines });
  await updateRefs(root, [`update refs/heads/${branch} ${to} ${from}`]);
}
