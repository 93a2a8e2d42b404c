// What a row can teach. A lesson outlives its wave, so it may come only from a correction by someone who is trusted.

import { uniq } from 'es-toolkit';
import type { ReviewerVerdict } from '../agents/results.js';
import { clip, listed } from '../base/text.js';
import type { RowText } from '../task/plan-row.js';
import type { RowRecord } from './record.js';
import { pointsOf } from './remarks.js';

const MOST_A_VERDICT = 3;

/** Who or what has corrected the present round, in words. Null if nothing has that may teach. */
export function correctionOf(row: RowRecord, { byOutsider }: Pick<RowText, 'byOutsider'>): string | null {
  const { round, claim, said } = row;
  if (claim) return null;
  const people = [
    ...said.flatMap(({ by, via, outcome }) => (via && !outcome ? (by ?? 'the operator') : [])),
    ...pointsOf(row).map(({ author }) => author),
  ];
  if (people.length) return clip(listed(uniq(people)), 100);
  // An outsider's text could make a round fail, and then tell the Reviewer what to learn from that.
  if (byOutsider || round.kind !== 'change' || !round.findings.length) return null;
  return round.failedRuns?.length ? 'a failed check' : 'a finding';
}

/** A lesson as a Reviewer proposed it, with the commit that its line belongs to. */
export type ProposedLesson = NonNullable<ReviewerVerdict['lessons']>[number] & { commit: string; by: string };

export const proposedLessons = ({ reviews }: RowRecord): ProposedLesson[] =>
  reviews.flatMap(({ verdict: { lessons = [] }, head: commit, correctedBy: by }) =>
    commit && by ? lessons.slice(0, MOST_A_VERDICT).map((lesson) => ({ ...lesson, commit, by })) : [],
  );
