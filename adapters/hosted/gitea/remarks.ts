import pMap from 'p-map';
import type { Remark } from '../../../domain/row/remarks.js';
import { type Conversations, numberIn } from '../forge/conversations.js';
import { type Discussion, discussionOf, type ForgeReview } from '../forge/feedback.js';
import { issueConversations, textOf } from '../forge/github-style.js';
import { authorOf, type Gitea, type GiteaComment, isBot } from './api.js';
import type { GiteaUser } from './rights.js';

interface LineComment extends GiteaComment {
  path: string;
  diff_hunk: string;
  /** The line in the new file and in the old. One of them is 0. */
  position: number;
  original_position: number;
  /** Only a thread's first comment has one. */
  resolver: GiteaUser | null;
}

interface GiteaReview extends Omit<GiteaComment, 'created_at'> {
  state: string;
  dismissed: boolean;
  comments_count: number;
  submitted_at: string;
}

const VERDICTS: Record<string, ForgeReview['verdict']> = {
  APPROVED: 'approves',
  REQUEST_CHANGES: 'objects',
  COMMENT: null,
};

async function remarkOf(gitea: Gitea, kind: string, written: GiteaComment): Promise<Remark> {
  const author = authorOf(written);
  return {
    ...textOf(kind, written),
    author,
    canWrite: await gitea.isByWriter(written),
    isBot: isBot(written),
    isSelf: await gitea.mayBeSelf(author),
  };
}

const threadOf = ({ path, position, original_position }: LineComment): string =>
  `${position} ${original_position} ${path}`;

export async function giteaDiscussion(gitea: Gitea, number: number): Promise<Discussion> {
  const comments = await gitea.call<GiteaComment[]>('GET', `/issues/${number}/comments`);
  const listed = await gitea.everyPage<GiteaReview>(`/pulls/${number}/reviews`);
  const submitted = await pMap(
    listed.filter(({ state }) => state in VERDICTS),
    async (review) => ({
      ...review,
      lines: review.comments_count
        ? await gitea.call<LineComment[]>('GET', `/pulls/${number}/reviews/${review.id}/comments`)
        : [],
    }),
    { concurrency: 4 },
  );
  const resolved = new Set(submitted.flatMap(({ lines }) => lines.filter((one) => one.resolver).map(threadOf)));

  const reviews = submitted.map(async (review): Promise<ForgeReview> => {
    const times = { created_at: review.submitted_at, updated_at: review.submitted_at };
    const lines = review.lines
      .toSorted((a, b) => a.id - b.id)
      .map(async (one) => ({
        ...(await remarkOf(gitea, 'comment', one)),
        place: {
          path: one.path,
          line: one.position || one.original_position || null,
          hunk: one.diff_hunk,
          resolved: resolved.has(threadOf(one)),
        },
      }));
    const verdict = VERDICTS[review.state] ?? null;
    return {
      id: String(review.id),
      verdict: verdict && review.dismissed ? 'dismissed' : verdict,
      summary: await remarkOf(gitea, 'review', { ...review, ...times }),
      lines: await Promise.all(lines),
    };
  });
  const [said, reviewed] = await Promise.all([
    Promise.all(comments.map((one) => remarkOf(gitea, 'comment', one))),
    Promise.all(reviews),
  ]);
  return discussionOf(said, reviewed);
}

export const giteaConversations = (gitea: Gitea): Conversations =>
  issueConversations(gitea, async (since) => {
    type Listed = GiteaComment & { issue_url: string; pull_request_url: string };
    const comments = await gitea.everyPage<Listed>('/issues/comments', { since });
    return pMap(
      comments.sort((a, b) => a.id - b.id),
      async (one) => ({
        ...(await remarkOf(gitea, 'comment', one)),
        on: numberIn(one.issue_url || one.pull_request_url),
      }),
      { concurrency: 1 },
    );
  });
