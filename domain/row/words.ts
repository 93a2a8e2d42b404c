// A "word" is one thing that a person has asked of a row: a `tell`, an answer, a remark on the PR or a commit. Each
// word has a receipt that says what became of it.

import type { RoleName } from '../agents/results.js';
import type { Stamped } from '../base/journal.js';
import { clip, oneLine } from '../base/text.js';
import type { RowEntry } from './entries.js';
import type { Instruction } from './ledger.js';
import { endingOf, landedOf, type RowRecord, stopOf } from './record.js';
import type { HeardRemark } from './remarks.js';
import type { Channel } from './signals.js';

/** `why` completes the sentence: "done, in commit…", "waiting for…", "refused because…". */
export interface WordReceipt {
  is: 'done' | 'waiting' | 'refused';
  why: string | null;
}

export interface Word {
  /** The id of the request, or of the remark on the forge. */
  id: string;
  by: string | null;
  via: Channel | null;
  text: string;
  at: number | null;
  receipt: WordReceipt;
}

const isInFindings = ({ round }: RowRecord, text: string): boolean => round.findings.at(-1)?.endsWith(text) === true;

function newlySaid(before: RowRecord, row: RowRecord, entry: Stamped<RowEntry>): Instruction | null {
  const fresh = {
    id: `${row.id}.w${row.said.length + 1}`,
    by: null,
    via: null,
    at: entry.at,
    heardOn: null,
    outcome: null,
  };
  const [answered, raised] = [stopOf(before), row.stopCount > before.stopCount ? stopOf(row) : null];
  if (raised?.reason === 'head-moved' && answered?.reason !== 'head-moved')
    return { ...fresh, text: `A commit on its branch. ${raised.question}`, hearer: 'reviewer' };
  if (entry.type !== 'decided') return null;

  const { decision } = entry;
  const { requestId: id = fresh.id, by = null, via = null } = decision;
  const said = (text: string, hearer: RoleName): Instruction => ({ ...fresh, id, by, via, text, hearer });
  switch (decision.action) {
    case 'tell':
    case 'answer':
    case 'revise':
      return said(decision.text, answered?.reason === 'reviewer-questions-blocking' ? 'reviewer' : 'worker');
    case 'retry':
      return decision.reason && isInFindings(row, decision.reason) ? said(decision.reason, 'worker') : null;
    case 'rule':
      return said(decision.reason ?? '', 'reviewer');
    case 'take':
      return decision.done ? said('Work by hand in its worktree.', 'reviewer') : null;
    default:
      return null;
  }
}

/**
 * Whether the delivered result takes account of an instruction. One for the Reviewer always does, since some rows have
 * no Reviewer.
 */
const isInResult = ({ hearer, heardOn }: Instruction): boolean => hearer === 'reviewer' || heardOn !== null;

function outcomeOf({ hearer, heardOn }: Instruction, row: RowRecord): string {
  const head = row.delivery?.head ?? '';
  return row.claim || (hearer === 'worker' && heardOn === head)
    ? `though its Worker changed nothing: ${clip(oneLine(row.reports.at(-1)?.report.summary ?? ''), 200)}`
    : `in commit ${head.slice(0, 10)}`;
}

/**
 * The row's instructions after an entry. An instruction is done once an agent has had it and the reviewed result is
 * delivered.
 */
export function saidAfter(before: RowRecord, row: RowRecord, entry: Stamped<RowEntry>): Instruction[] {
  const fresh = newlySaid(before, row, entry);
  if (fresh) return [...row.said, fresh];
  if (entry.type === 'run-started') {
    const heardOn = row.delivery?.head ?? '';
    return row.said.map((said) => (said.hearer === entry.role && said.heardOn === null ? { ...said, heardOn } : said));
  }
  if (!['published', 'handed-in', 'concluded'].includes(entry.type)) return row.said;
  return row.said.map((said) =>
    isInResult(said) && !said.outcome ? { ...said, outcome: outcomeOf(said, row) } : said,
  );
}

/** The receipt of a word that is not done yet. */
function pending(row: RowRecord, next: string): WordReceipt {
  const [ending, stop] = [endingOf(row), stopOf(row)];
  if (ending) return { is: 'refused', why: `the row was ${ending.as} first` };
  if (landedOf(row)) return { is: 'refused', why: 'the row landed without it' };
  return { is: 'waiting', why: stop ? `a decision: ${clip(oneLine(stop.question), 200)}` : next };
}

function receiptOf(row: RowRecord, { hearer, heardOn, outcome }: Instruction): WordReceipt {
  if (outcome) return { is: 'done', why: outcome };
  if (heardOn !== null) return pending(row, 'the work, the checks and the review to end');
  // Releases up to 0.2.0 gave some words to the Reviewer alone.
  if (row.phase.is === 'delivered') return { is: 'refused', why: 'no Worker was given it' };
  return pending(row, hearer === 'worker' ? 'its Worker to start' : 'the review');
}

function receiptOfRemark(row: RowRecord, { round, answered }: HeardRemark): WordReceipt {
  if (answered) return { is: 'done', why: `in round ${round}` };
  return pending(row, round === null ? 'someone to send the row back to its Worker' : 'the revision to end');
}

/** Every word that the row has been given, each with exactly one receipt. */
export function wordsOf(row: RowRecord): Word[] {
  return [
    ...row.said.map((said) => {
      const { id, by, via, text, at } = said;
      return { id, by, via, text, at, receipt: receiptOf(row, said) };
    }),
    ...row.remarks.map((remark): Word => {
      const { id, author: by, text } = remark;
      return { id, by, via: 'forge', text, at: null, receipt: receiptOfRemark(row, remark) };
    }),
  ];
}

export const describeReceipt = ({ is, why }: WordReceipt): string =>
  why === null ? is : `${{ done: 'done,', waiting: 'waiting for', refused: 'refused because' }[is]} ${why}`;
