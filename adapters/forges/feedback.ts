import { blocks } from '../../domain/markdown.js';
import type { PullRequestState } from '../../domain/row/delivery.js';
import { EVENT_LIMIT } from '../../domain/row/delivery.js';
import { clip, printable } from '../../domain/text.js';

/** One status, check run or build on a commit. */
export interface CiReport {
  name: string;
  result: 'pending' | 'passed' | 'failed';
  /** Called for a failed one only, since a log costs a request. */
  explain(): Promise<string> | string;
}

type Ci = Pick<PullRequestState, 'ci' | 'ciFailure'>;

const MOST_EXPLAINED = 3;

/** What is known of a PR that is no longer open. */
export const NO_FEEDBACK: Ci & Pick<PullRequestState, 'changeRequests'> = {
  ci: 'none',
  ciFailure: '',
  changeRequests: [],
};

export const linesOf = (...parts: (string | null | undefined)[]): string => parts.filter(Boolean).join('\n');

export async function summariseCi(reports: readonly CiReport[]): Promise<Ci> {
  const failed = reports.filter(({ result }) => result === 'failed');
  if (failed.length === 0) {
    const isPending = reports.some(({ result }) => result === 'pending');
    return { ci: reports.length === 0 ? 'none' : isPending ? 'pending' : 'passed', ciFailure: '' };
  }
  const parts = failed.map(async ({ name, explain }, index) =>
    linesOf(`${name} failed.`, index < MOST_EXPLAINED ? clip(await explain(), 1900) : ''),
  );
  return { ci: 'failed', ciFailure: printable(blocks(...(await Promise.all(parts)))) };
}

export interface LineComment {
  path?: string;
  line?: number | null;
  body: string;
}

export function reviewText(summary: string, comments: readonly LineComment[]): string {
  const lines = comments.map(({ path, line, body }) => (path ? `${path}${line ? `:${line}` : ''}: ${body}` : body));
  return clip(printable(blocks(summary, ...lines)), EVENT_LIMIT) || 'The review has no text.';
}

/** Of reviews that approve or object, oldest first: only a person's latest still stands. */
export function latestByAuthor<T extends { user: { login: string } | null }>(reviews: readonly T[]): T[] {
  return [...new Map(reviews.map((review) => [review.user?.login, review])).values()];
}
