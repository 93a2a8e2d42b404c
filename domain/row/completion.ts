import { dateOf } from '../base/text.js';
import type { RecordedAnswer, Rewrite, Unneeded } from '../task/plan-row.js';
import { nothingToDoOf, unneededOf } from './nothing-to-do.js';
import { landedOf, type RowRecord } from './record.js';

/** What a source records of a row that has landed. */
export interface Completion {
  date: string;
  /** The commit on the default branch. */
  commit: string;
  /** The PR's address or path. */
  pr: string;
  /** The numbers of the criteria that the Reviewer found met. */
  met: number[];
  /** What Wave wrote back while the row ran. */
  answers: RecordedAnswer[];
  rewrites: Rewrite[];
  /** For a task that needed no change. */
  unneeded?: Unneeded;
}

export const rewritesOf = ({ amendments }: RowRecord): Rewrite[] =>
  amendments.flatMap(({ rewrite, date }) => (rewrite ? [{ ...rewrite, date }] : []));

export function completionOf(row: RowRecord): Completion | null {
  const [landed, claim] = [landedOf(row), nothingToDoOf(row)];
  if (!landed) return null;
  const met = row.reviews.at(-1)?.verdict.criteria.filter((criterion) => criterion.met === 'met') ?? [];
  return {
    date: dateOf(landed.at),
    commit: landed.commit,
    pr: row.delivery?.pr?.url ?? '',
    met: met.map(({ number }) => number),
    answers: row.amendments.flatMap(({ answer, date }) => (answer ? [{ ...answer, date }] : [])),
    rewrites: rewritesOf(row),
    ...(claim && { unneeded: unneededOf(claim) }),
  };
}
