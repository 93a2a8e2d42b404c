import { clip, count, listed, oneLine } from '../base/text.js';
import type { Task } from '../task/recipe.js';
import type { RowEntry } from './entries.js';
import { nothingToDoOf } from './nothing-to-do.js';
import { isPastReview } from './offer.js';
import { isMerging, isMovable, isOnHold, type RowRecord, stopOf } from './record.js';
import type { Decision, DecisionAction } from './signals.js';
import { mayBeTaken, tellingOf } from './telling.js';

const NEED_A_REASON: DecisionAction[] = ['rule', 'abandon'];
const FILLER = /^(ok|okay|yes|fine|lgtm|go)$/;

/** The decisions that the row would take now. */
export function possibleDecisions(row: RowRecord, task: Task): DecisionAction[] {
  if (isMovable(row)) return row.leavingHost ? [] : ['retry'];
  const steering: DecisionAction[] = [
    ...(tellingOf(row) ? (['tell'] as const) : []),
    ...(mayBeTaken(row) ? (['take'] as const) : []),
  ];
  return [...new Set([...ofPhase(row, task), ...steering])];
}

function ofPhase(row: RowRecord, { spec, recipe }: Task): DecisionAction[] {
  const { phase } = row;
  const again: DecisionAction[] = [
    ...(row.checkout?.head ? (['re-review'] as const) : []),
    ...(row.delivery?.pr ? (['revise'] as const) : []),
  ];
  switch (phase.is) {
    case 'stopped':
      // A revision or a review would take up what a person is still editing.
      if (phase.stop.reason === 'taken') return phase.stop.options;
      return [
        ...new Set([
          ...phase.stop.options,
          ...again,
          ...(phase.stop.reason === 'changes-requested-on-pr' ? (['release'] as const) : []),
        ]),
      ];
    case 'delivered':
      // Only the row that gathers handed-in work can change or drop that work.
      return recipe.delivery.as === 'hand-in' ? [] : [...again, 'park', 'abandon'];
    case 'due':
      // A PR or a merge that is under way cannot be called back.
      if (isMerging(row) || phase.step === 'publish') return [];
      return isOnHold(row, spec) ? ['approve', 'release', 'park', 'abandon'] : ['park', 'abandon'];
    default:
      return [];
  }
}

function situation(row: RowRecord): string {
  const { phase, state } = row;
  if ('ending' in phase) return `is ${phase.ending.as}`;
  if (phase.is === 'stopped') return `is stopped at ${phase.stop.reason}`;
  if (nothingToDoOf(row)) return phase.is === 'landed' ? 'is closed' : 'has nothing to do';
  if (phase.is !== 'due') return phase.is === 'landed' ? 'has landed' : 'is ready';
  if (state === 'planned') return 'has not started';
  if (phase.step === 'land') return 'is being merged';
  return isPastReview(row) ? 'is updating its PR' : 'is at work';
}

const DONE: Partial<Record<DecisionAction, string>> = {
  approve: 'approved',
  tell: 'answered',
  answer: 'answered',
  retry: 'retried',
  revise: 'sent back',
  rule: 'overruled',
  park: 'parked',
  abandon: 'abandoned',
  take: 'taken over',
};

/** The refusal of a decision for a stop that has passed. It says who answered that stop first. */
function staleStop(row: RowRecord, stopId: string): string {
  const winner = row.rulings.find(({ stop }) => stop?.id === stopId);
  const open = stopOf(row);
  const now = open ? `It now asks: ${clip(oneLine(open.question), 200)}` : `It ${situation(row)}.`;
  if (!winner) return `Row ${row.id} no longer asks that, so nothing was done. ${now}`;
  const did = `${DONE[winner.action] ?? 'decided'}${winner.by ? ` by ${winner.by}` : ''}`;
  return `Row ${row.id} has already been ${did}, so nothing was done. ${now}`;
}

function isRealReason(reason: string): boolean {
  // Chinese and Japanese put no space between words.
  const words = reason
    .toLowerCase()
    .match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}][\p{L}\p{M}\p{N}'’-]*/gu);
  return words !== null && words.length >= 3 && !words.every((word) => FILLER.test(word));
}

/**
 * Whether the row is already acting on these words. People retype a command that was cut off, and taking it twice would
 * throw away the run that the first one began.
 */
function isActingOn({ phase, rulings }: RowRecord, text: string): boolean {
  const last = rulings.at(-1);
  return phase.is === 'due' && last?.action === 'tell' && last.text === text;
}

function judgeFields(row: RowRecord, decision: Decision): string | null {
  if (decision.action === 'tell' && isActingOn(row, decision.text))
    return `Row ${row.id} already has those words, and goes on with them.`;
  if (NEED_A_REASON.includes(decision.action) && !decision.reason) {
    return `"${decision.action}" needs a reason: add --reason "…".`;
  }
  if ([decision.reason, 'text' in decision && decision.text].some((words) => words === '…' || words === '...'))
    return 'Put your own words in place of "…".';
  if (decision.action === 'take' && decision.done && stopOf(row)?.reason !== 'taken')
    return `Nobody has taken row ${row.id}.`;
  if (decision.action === 'rule' && !isRealReason(decision.reason ?? '')) {
    return 'A ruling is quoted in the PR, so its reason must say why, in three words or more.';
  }
  if (decision.action !== 'answer') return null;
  const { criterion, rewrite } = decision;
  if ((criterion === undefined) !== (rewrite === undefined)) return '--criterion and --rewrite go together.';
  if (criterion !== undefined && criterion > row.criteriaCount) {
    return `Row ${row.id} has ${count(row.criteriaCount, 'criterion', 'criteria')}, so there is no number ${criterion}.`;
  }
  return null;
}

/** Why the row must refuse this decision now, or null if it takes it. */
export function judgeDecision(row: RowRecord, task: Task, decision: Decision): string | null {
  const stop = stopOf(row);
  if (decision.action === 'disclose') return null;
  if (decision.action === 'propose') return stop?.options.includes('answer') ? null : `Row ${row.id} asks no question.`;
  if (decision.action === 'dispose') {
    const unknown = decision.refs.find(
      (ref) => ![...row.disclosures, ...row.followUps].some((item) => item.ref === ref),
    );
    return unknown ? `Row ${row.id} has no disclosure "${unknown}".` : null;
  }
  if (decision.stopId !== undefined && decision.stopId !== stop?.id) return staleStop(row, decision.stopId);
  const head = row.checkout?.head;
  if (decision.head !== undefined && decision.head !== head)
    return `Row ${row.id} has changed since you looked${head ? `: it is now at commit ${head.slice(0, 10)}` : ''}.`;

  const possible = possibleDecisions(row, task);
  if (!possible.includes(decision.action)) {
    const instead = possible.length ? `Possible now: ${listed(possible, 'or')}.` : 'No decision is possible now.';
    return `Row ${row.id} ${situation(row)}, so "${decision.action}" does not apply. ${instead}`;
  }
  if (stop && decision.stopId === undefined) return `It must name the stop that it answers: "stopId": "${stop.id}".`;
  return judgeFields(row, decision);
}

/** Whether the decision brings a person's words or commits into an adaptation that was Wave's own. */
function revisesAdaptation(row: RowRecord, decision: Decision): boolean {
  const { action, reason } = decision;
  const hasSay =
    ['tell', 'answer', 'revise', 'rule', 're-review'].includes(action) || (action === 'retry' && Boolean(reason));
  return hasSay && (row.round.kind === 'adaptation' || stopOf(row)?.reason === 'landing-failed');
}

/** The journal's entry for a decision that the row takes now. */
export function decided(row: RowRecord, decision: Decision): RowEntry {
  const telling = decision.action === 'tell' && tellingOf(row);
  return {
    type: 'decided',
    decision,
    ...(telling && { telling }),
    ...(revisesAdaptation(row, decision) && { revises: true }),
  };
}
