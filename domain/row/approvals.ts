// An approval answers the question of its stop, for what that stop showed, and nothing else. So each stop that takes
// one says here what the yes covers.

import type { ApprovalItem } from '../task/evidence.js';
import { type Consent, type ConsentQuestion, contentOf } from './consent.js';
import { ciFailureOf } from './forge-events.js';
import { goTo, rest } from './moves.js';
import type { RowRecord } from './record.js';
import type { ApprovableReason, Stop } from './stops.js';

/** What an approval is a yes to, and where the row goes with it. */
type Approval = (row: RowRecord) => { yes: Partial<Record<ConsentQuestion, string[]>>; next: RowRecord };

const headOf = (row: RowRecord): string => row.checkout?.head ?? '';
const changeOf = (row: RowRecord): string[] => [contentOf(row, headOf(row))];
const keysOf = (found: ApprovalItem[] = []): string[] => found.map(({ key }) => key);

/** For a stop before the checks. The routing finds the approved keys in `Position.admitted`, and lets them through. */
const inspectAgain = (row: RowRecord): RowRecord => goTo(row, 'inspect');
/** Only for a stop after the checks and the review, since this skips both. */
const publish = (row: RowRecord): RowRecord => goTo(row, 'publish', 'approved');

const APPROVALS: Record<ApprovableReason, Approval> = {
  'unusual-file': (row) => ({
    yes: { 'unusual-file': keysOf(row.checkout?.inspection?.misfits) },
    next: inspectAgain(row),
  }),
  'possible-secret': (row) => ({
    yes: { 'possible-secret': row.checkout?.inspection?.secrets?.flatMap(({ keys }) => keys ?? []) ?? [] },
    next: inspectAgain(row),
  }),
  'default-branch-moved': (row) => ({
    yes: { 'default-branch-moved': [row.onDefault ?? ''] },
    next: inspectAgain({ ...row, onDefault: null }),
  }),
  // This stop's question also names a change to the public API, so the approval covers both.
  'protected-change': (row) => ({
    yes: { 'protected-change': keysOf(row.checkout?.inspection?.protectedChanges), 'public-api': changeOf(row) },
    next: publish(row),
  }),
  'review-unreliable': (row) => ({ yes: { 'review-unreliable': changeOf(row) }, next: publish(row) }),
  'public-api-approval-required': (row) => ({ yes: { 'public-api': changeOf(row) }, next: publish(row) }),
  'ci-failed': (row) => ({
    yes: { 'ci-failed': [headOf(row)] },
    next: rest({ ...row, observed: [...row.observed, ciFailureOf(headOf(row))] }),
  }),
};

/** The row after an `approve` that `judgeDecision` has allowed. Without a stop, that lifts the hold of its plan. */
export function approved(row: RowRecord, stop: Stop | null, given: Pick<Consent, 'by' | 'at'>): RowRecord {
  if (!stop) return { ...row, released: true };
  const { yes, next } = APPROVALS[stop.reason as ApprovableReason]?.(row) ?? { yes: {}, next: row };
  const consents = Object.entries(yes).flatMap(([question, contents]) =>
    contents.map((content): Consent => ({ ...given, question: question as ConsentQuestion, content })),
  );
  return { ...next, consents: [...row.consents, ...consents] };
}
