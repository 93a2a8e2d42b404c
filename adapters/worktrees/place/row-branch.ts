import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { HeadMovedError, WaveError } from '../../../domain/base/errors.js';
import type { PullRequest } from '../../../domain/task/evidence.js';
import { describeUse, findBranchUse } from '../../git/branch-use.js';
import { isAncestor, listRefs, resolveCommit } from '../../git/repository.js';
import type { RowPaths, Workspace } from './place.js';
import { openRemote } from './remote.js';

// People may commit on a row's branch too, here or on origin. So Wave moves the branch only from where it left it.

/** The commit at which Wave last left the row's branch. */
export const leftRef = (refs: string): string => `${refs}/kept/head`;

/** The last commit of origin's that an inspection has taken in. */
export const takenInRef = ({ refs }: RowPaths): string => `${refs}/kept/origin`;

/** The tip of a row's local branch, and whether Wave put it there. Null if the branch was deleted. */
export async function readRowBranch(
  place: RowPaths,
  branch: string,
  row?: string,
): Promise<{ tip: string; isOwn: boolean } | null> {
  const refs = row ? `${dirname(place.refs)}/${row}` : place.refs;
  const names = [`refs/heads/${branch}`, leftRef(refs), `${refs}/anchor/${branch}`];
  const found = await listRefs(place.root, names);
  const [tip, left, anchor] = names.map((name) => found.get(name));
  return tip ? { tip, isOwn: tip === (left ?? anchor) } : null;
}

/** The local branch's tip, if that is someone's commit which `head` lacks. */
export async function othersLocalTip(
  place: RowPaths,
  branch: string,
  head: string,
  row?: string,
): Promise<string | null> {
  const local = await readRowBranch(place, branch, row);
  return !local || local.isOwn || local.tip === head || (await isAncestor(place.root, local.tip, head))
    ? null
    : local.tip;
}

/** Whether a commit on origin's branch is Wave's own, or has been taken into the row. */
export async function isAccountedFor(place: RowPaths, there: string, pr: PullRequest, head: string): Promise<boolean> {
  return (
    there === pr.head ||
    (await isAncestor(place.root, there, head)) ||
    there === (await resolveCommit(place.root, takenInRef(place)))
  );
}

export interface RowBranch {
  branch: string;
  head: string;
  pr: PullRequest | null;
}

/** Throws unless the branch, here and on origin, holds nobody's commit beyond `head`. */
export async function requireUnmoved({ place, config }: Workspace, { branch, head, pr }: RowBranch): Promise<void> {
  const there = pr && (await (await openRemote(place.root, config))?.fetch(branch));
  const found =
    there && !(await isAccountedFor(place, there, pr, head)) ? there : await othersLocalTip(place, branch, head);
  if (found) throw new HeadMovedError(branch, found, head);
}

/** Throws if the user has the branch checked out. There a move would look like their own edits, which undo it. */
export async function requireUnused(root: string, branch: string): Promise<void> {
  const use = await findBranchUse(root, branch);
  if (use && existsSync(use.path)) throw new WaveError(`${describeUse(branch, use)}, then retry.`);
}
