// What Wave owes people an answer to on a PR or an issue, and what that answer is by now.

import { nothingToDoOf } from '../row/nothing-to-do.js';
import { endingOf, landedOf, type RowRecord, stopOf } from '../row/record.js';
import { countedRemarks, type Remark } from '../row/remarks.js';
import { describeReceipt, wordsOf } from '../row/words.js';
import { agreedAt, isAgreed } from '../wave/landing/clearance.js';
import { candidatesOf, type Spine } from '../wave/spine.js';
import { statusOf } from './status.js';

/** `done` and `refused` are final. */
export type OwedAnswer =
  { is: 'done' | 'refused'; text: string } | { is: 'waiting'; text: string; needsPerson: boolean };

export const DONE: OwedAnswer = { is: 'done', text: 'Done.' };
export const refused = (why: string): OwedAnswer => ({ is: 'refused', text: `Refused: ${why}` });
const waiting = (why: string, needsPerson: boolean): OwedAnswer => ({
  is: 'waiting',
  text: `Waiting: ${why}`,
  needsPerson,
});

export const UNREAD = waiting('The row is updating or merging its PR, and hears this afterwards.', false);

/** How a row has ended, in words that follow "the row". */
export function fateOf(row: RowRecord): string | null {
  const ending = endingOf(row);
  return landedOf(row) ? (nothingToDoOf(row) ? 'is closed' : 'has landed') : ending && `was ${ending.as}`;
}

/** The answer to a `tell` that the row has taken. */
export function answerToTell(row: RowRecord, requestId: string): OwedAnswer {
  const receipt = wordsOf(row).find(({ id }) => id === requestId)?.receipt;
  if (!receipt) return DONE;
  const text = describeReceipt(receipt)
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/(?<![.?!…])$/, '.');
  return receipt.is === 'waiting'
    ? { is: 'waiting', text, needsPerson: stopOf(row) !== null }
    : { is: receipt.is, text };
}

/**
 * The answer to a `land` that the wave has taken. The answer is a refusal only once that yes can no longer land
 * anything.
 */
export function answerToLand(spine: Spine, row: RowRecord, now: number): OwedAnswer {
  const [landed, fate] = [landedOf(row), fateOf(row)];
  if (landed && nothingToDoOf(row)) return { is: 'done', text: 'Done: it is closed.' };
  if (landed) return { is: 'done', text: `Done: it has landed as ${landed.commit.slice(0, 10)}.` };
  if (fate) return refused(`The row ${fate} first.`);
  const candidate = candidatesOf(spine).of(row.id);
  if (agreedAt(candidate) === null)
    return refused(
      'The row was opened again, or its wave was cancelled, before it landed. It needs a new `/wave land`.',
    );
  const { is, why } = statusOf(spine, now).rows.find(({ id }) => id === row.id)?.landing ?? {};
  if (is === 'ready') return waiting(`${why ?? ''} Then say \`/wave land\` again.`.trim(), true);
  const needsPerson = candidate.question !== null || candidate.held !== null || !isAgreed(candidate);
  const usual = candidate.unchanged ? 'It is being closed.' : 'It lands once the checks and CI have passed.';
  return waiting(why ?? usual, needsPerson);
}

/** People's unresolved line comments that no revision has answered. */
export const unansweredLines = (row: RowRecord, remarks: readonly Remark[]): Remark[] =>
  countedRemarks(remarks).filter(({ id, place }) => place && !row.remarks.some((one) => one.id === id && one.answered));
