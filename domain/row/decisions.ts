import type { Decision, DecisionAction } from '../signals.js';
import { count, listed } from '../text.js';
import type { Task } from './recipe.js';
import type { RowRecord } from './record.js';
import { isMovable, isOnHold, stopOf } from './record.js';

const NEED_A_REASON: DecisionAction[] = ['approve', 'rule', 'retry', 'abandon'];
const FILLER = /^(ok|okay|yes|fine|lgtm|go)$/;

/** The decisions that the row would take now. */
export function possibleDecisions(row: RowRecord, { spec, recipe }: Task): DecisionAction[] {
  const { phase } = row;
  if (isMovable(row)) return row.leavingHost ? [] : ['retry'];
  const again: DecisionAction[] = [
    ...(row.checkout?.head ? (['re-review'] as const) : []),
    ...(row.delivery?.pr ? (['revise'] as const) : []),
  ];
  switch (phase.is) {
    case 'stopped':
      return [...new Set([...phase.stop.options, ...again])];
    case 'delivered':
      // Work that is handed in is the gathering row's to change or drop.
      return recipe.delivery.as === 'hand-in' ? [] : [...again, 'park', 'abandon'];
    case 'due':
      if (row.state !== 'planned') return [];
      return isOnHold(row, spec) ? ['release', 'park', 'abandon'] : ['park', 'abandon'];
    default:
      return [];
  }
}

function situation(row: RowRecord): string {
  const { phase, state } = row;
  if ('ending' in phase) return `is ${phase.ending.as}`;
  if (phase.is === 'stopped') return `is stopped at ${phase.stop.reason}`;
  if (phase.is !== 'due') return `is at ${state}`;
  if (state === 'planned') return 'has not started';
  return phase.step === 'land' ? 'is landing' : 'is at work';
}

/** Tells the loser of a race who won it. */
function staleStop(row: RowRecord, stopId: string): string {
  const winner = row.rulings.find(({ stop }) => stop?.id === stopId);
  const open = stopOf(row);
  const now = open ? `Its open stop is ${open.id}.` : `It ${situation(row)}.`;
  if (!winner) return `Row ${row.id} has no open stop "${stopId}". ${now}`;
  return `Stop ${stopId} was already decided: ${winner.action}${winner.by ? ` by ${winner.by}` : ''}. ${now}`;
}

function isRealReason(reason: string): boolean {
  // Chinese and Japanese put no space between words.
  const words = reason
    .toLowerCase()
    .match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}][\p{L}\p{M}\p{N}'’-]*/gu);
  return words !== null && words.length >= 3 && !words.every((word) => FILLER.test(word));
}

function judgeFields(row: RowRecord, decision: Decision): string | null {
  if (NEED_A_REASON.includes(decision.action) && !decision.reason) {
    return `"${decision.action}" needs a reason: add --reason "…".`;
  }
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
  if (decision.action === 'dispose') {
    const unknown = decision.refs.find((ref) => !row.disclosures.some((item) => item.ref === ref));
    return unknown ? `Row ${row.id} has no disclosure "${unknown}".` : null;
  }
  if (decision.stopId !== undefined && decision.stopId !== stop?.id) return staleStop(row, decision.stopId);
  const possible = possibleDecisions(row, task);
  if (!possible.includes(decision.action)) {
    const instead = possible.length ? `Possible now: ${listed(possible, 'or')}.` : 'No decision is possible now.';
    return `Row ${row.id} ${situation(row)}, so "${decision.action}" does not apply. ${instead}`;
  }
  if (stop && decision.stopId === undefined) return `It must name the stop that it answers: "stopId": "${stop.id}".`;
  return judgeFields(row, decision);
}
