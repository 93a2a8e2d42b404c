import type { Report } from '../agents/results.js';
import type { RoundChange } from './ledger.js';
import type { RowRecord } from './record.js';

/** Records the round's commit, for a row that has just been inspected. */
export function withRoundChange(row: RowRecord): RowRecord {
  const { checkout, round } = row;
  if (!checkout?.head) return row;
  const others = row.roundChanges.filter(({ iteration }) => iteration !== round.number);
  const change = { iteration: round.number, anchor: checkout.anchor, head: checkout.head };
  return { ...row, roundChanges: [...others, change] };
}

/** The round whose commit the row is back at, if the rounds after it were undone. */
export function roundReturnedTo({ roundChanges, checkout, reports }: RowRecord): RoundChange | null {
  const [own, last] = [roundChanges.findLast(({ head }) => head === checkout?.head), roundChanges.at(-1)];
  return own && own !== last && last?.iteration === reports.at(-1)?.iteration ? own : null;
}

/** The last report that is not about work that was undone. */
export function lastKeptReport(row: RowRecord): Report | undefined {
  const lastKept = roundReturnedTo(row)?.iteration ?? Number.POSITIVE_INFINITY;
  return row.reports.findLast(({ iteration }) => iteration <= lastKept)?.report;
}
