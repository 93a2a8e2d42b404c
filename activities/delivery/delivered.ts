import { openRemote } from '../../adapters/git/remote.js';
import { resolveCommit } from '../../adapters/git/repository.js';
import type { Job, Workspace } from '../../adapters/workspace/place.js';
import type { PullRequest } from '../../domain/row/evidence.js';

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
  /** The keys of what a person has approved in it. */
  admitted?: string[];
}

export type Keyed = Delivered & { key: string };

/** Where the branch that the PR shows stands, if that is not the reviewed commit. */
export async function movedHead(
  { place: { root }, config }: Workspace,
  { branch, head }: Pick<Delivered, 'branch' | 'head'>,
): Promise<string | null> {
  const remote = await openRemote(root, config);
  // A local branch that was deleted has not moved: a ref of Wave's own keeps the reviewed commit.
  const tip = remote ? await remote.fetch(branch) : ((await resolveCommit(root, `refs/heads/${branch}`)) ?? head);
  return tip === head ? null : (tip ?? 'no commit (it was deleted)');
}
