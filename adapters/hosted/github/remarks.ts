import pMap from 'p-map';
import type { Remark } from '../../../domain/row/remarks.js';
import { type Conversations, numberIn } from '../forge/conversations.js';
import { type Discussion, discussionOf, type ForgeReview } from '../forge/feedback.js';
import { issueConversations, textOf, type Written } from '../forge/github-style.js';
import type { GitHub } from './api.js';

interface Threads {
  nodes: { isResolved: boolean; comments: { nodes: { fullDatabaseId: string }[] } }[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

const THREADS = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } } pageInfo { hasNextPage endCursor } } } } }`;

const VERDICTS: Record<string, ForgeReview['verdict']> = {
  APPROVED: 'approves',
  CHANGES_REQUESTED: 'objects',
  DISMISSED: 'dismissed',
};

async function remarkOf(
  github: GitHub,
  kind: string,
  { user, ...written }: Written & { user: { login: string; type: string } | null },
): Promise<Remark> {
  return {
    ...textOf(kind, written),
    author: user?.login ?? 'ghost',
    canWrite: await github.canWrite(user?.login),
    isBot: user?.type === 'Bot',
    isSelf: user?.login === (await github.ownLogin()),
  };
}

/** Each new author costs a request, and GitHub asks that requests do not come all at once. */
const IN_TURN = { concurrency: 1 };

/** The ids of the comments that open resolved threads. Only GraphQL tells of them. */
async function resolvedThreads(github: GitHub, number: number, after: string | null = null): Promise<string[]> {
  type Answer = { repository: { pullRequest: { reviewThreads: Threads } } };
  const { repository } = await github.graphql<Answer>(THREADS, { ...github.at, number, after });
  const { nodes, pageInfo } = repository.pullRequest.reviewThreads;
  const ids = nodes.flatMap(({ isResolved, comments }) =>
    isResolved ? comments.nodes.map((one) => one.fullDatabaseId) : [],
  );
  return pageInfo.hasNextPage ? [...ids, ...(await resolvedThreads(github, number, pageInfo.endCursor))] : ids;
}

export async function githubDiscussion(github: GitHub, pull_number: number): Promise<Discussion> {
  const { octokit } = github;
  const at = { ...github.at, per_page: 100 };
  const comments = await octokit.paginate(octokit.issues.listComments, { ...at, issue_number: pull_number });
  const listed = await octokit.paginate(octokit.pulls.listReviews, { ...at, pull_number });
  const submitted = listed.filter(({ state }) => state !== 'PENDING');
  // A review's own list of comments gives no line. Every line comment belongs to a review.
  const onLines = submitted.length
    ? await octokit.paginate(octokit.pulls.listReviewComments, { ...at, pull_number })
    : [];
  const resolved = onLines.length ? await resolvedThreads(github, pull_number) : [];

  const reviewOf = async ({ submitted_at = '', ...review }: (typeof listed)[number]): Promise<ForgeReview> => {
    const lineOf = async (one: (typeof onLines)[number]): Promise<Remark> => ({
      ...(await remarkOf(github, 'line', one)),
      // Nobody saw the comment until its review was submitted.
      at: Math.max(Date.parse(one.created_at), Date.parse(submitted_at)),
      edited: Date.parse(one.updated_at) > Math.max(Date.parse(one.created_at), Date.parse(submitted_at)),
      place: {
        path: one.path,
        line: one.line ?? one.original_line ?? null,
        hunk: one.diff_hunk,
        resolved: resolved.includes(String(one.in_reply_to_id ?? one.id)),
      },
    });
    return {
      id: String(review.id),
      verdict: VERDICTS[review.state] ?? null,
      summary: await remarkOf(github, 'review', { ...review, created_at: submitted_at, updated_at: submitted_at }),
      lines: await pMap(
        onLines.filter((one) => one.pull_request_review_id === review.id),
        lineOf,
        IN_TURN,
      ),
    };
  };
  return discussionOf(
    await pMap(comments, (one) => remarkOf(github, 'comment', one), IN_TURN),
    await pMap(submitted, reviewOf, IN_TURN),
  );
}

export const githubConversations = (github: GitHub): Conversations =>
  issueConversations(github, async (since) => {
    const query = { ...github.at, since, sort: 'created', direction: 'asc', per_page: 100 } as const;
    return pMap(
      await github.octokit.paginate(github.octokit.issues.listCommentsForRepo, query),
      async (one) => ({ ...(await remarkOf(github, 'comment', one)), on: numberIn(one.issue_url) }),
      IN_TURN,
    );
  });
