import { resolveCommit } from '../../adapters/git/repository.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import { othersLocalTip } from '../../adapters/worktrees/place/row-branch.js';
import type { PullRequest } from '../../domain/task/evidence.js';

/** A row whose commit has been reviewed. */
export interface Delivered {
  job: Job;
  branch: string;
  anchor: string;
  head: string;
  /** The default branch. */
  base: string;
  pr: PullRequest | null;
  /** The Worker's title for the change. */
  title?: string | null;
  /** The keys of the findings in this commit that a person has approved. */
  admitted?: string[];
}

export type DeliveredTry = Delivered & { key: string };

/** Where the row's branch stands, on origin or here, if that is not the reviewed commit. */
export async function movedHead(
  { place, config }: Workspace,
  { branch, head, row }: Pick<Delivered, 'branch' | 'head'> & { row?: string },
): Promise<string | null> {
  const remote = await openRemote(place.root, config);
  // A local branch that was deleted has not moved: a ref of Wave's own keeps the reviewed commit.
  const tip = remote ? await remote.fetch(branch) : ((await resolveCommit(place.root, `refs/heads/${branch}`)) ?? head);
  if (tip !== head) return tip ?? 'no commit (it was deleted)';
  return remote && othersLocalTip(place, branch, head, row);
}
