import type { PullRequest } from '../../../domain/task/evidence.js';
import type { PullRequestText } from '../../../domain/views/documents/pull-request.js';

export interface PullRequestProposal {
  wave: string;
  row: string;
  branch: string;
  /** The reviewed commit. */
  head: string;
  base: string;
  /** The number of the row's PR, if the row has had one. */
  known?: number | null;
  text: PullRequestText;
  /** Makes the PR a draft, or ready for review. If absent, the PR stays as people left it. */
  draft?: boolean;
  /** With `draft`: no PR is better than one that can be merged. */
  onlyAsDraft?: boolean;
  /** Given the title and body that an existing PR has now, says what it should have in place of `text`. */
  amend?(current: PullRequestText): PullRequestText;
}

/** Holds pull requests. Each call can be repeated. */
export interface PullRequestStore {
  /**
   * Finds the branch's PR, merged and closed ones included, or creates it; updates it; and confirms it.
   * A PR that targets another branch is pointed back at `base`, and a PR that was merged there gets a successor.
   * Returns null if the PR may be only a draft, and the forge has no drafts.
   */
  open(proposal: PullRequestProposal): Promise<PullRequest | null>;
  close(pr: PullRequest): Promise<void>;
}

/** Which of a branch's unmerged PRs is the row's. People can point one elsewhere, or open more from the same branch. */
export function ownAmong<Pull extends { number: number; state: string; base: { ref: string } }>(
  pulls: readonly Pull[],
  { base, known }: PullRequestProposal,
): Pull | undefined {
  const open = pulls.filter(({ state }) => state === 'open');
  return open.find((pull) => pull.base.ref === base) ?? pulls.find(({ number }) => number === known) ?? open[0];
}

/** What a PR that exists should say from now on. */
export const amended = (
  { text, amend }: PullRequestProposal,
  title: string,
  body: string | null | undefined,
): PullRequestText => amend?.({ title, body: body ?? '' }) ?? text;
