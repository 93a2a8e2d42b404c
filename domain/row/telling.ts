import type { Telling } from './entries.js';
import { openRun } from './ledger.js';
import { isPastReview } from './offer.js';
import { type RowRecord, stopOf } from './record.js';
import { isJudgingStep } from './routes.js';
import type { Decision } from './signals.js';
import { ruleOf } from './stops.js';

/**
 * What a `tell` would do now, or null if the row takes none. The words reach the Worker, unless they answer the
 * Reviewer.
 */
export function tellingOf(row: RowRecord): Telling | null {
  const { phase } = row;
  switch (phase.is) {
    case 'stopped': {
      const { reason, options } = phase.stop;
      if (options.includes('answer')) return 'answer';
      const onTell = ruleOf(reason)?.onTell;
      if (onTell === 'keep') return 'keep';
      const isRepeated = onTell === 'repeat' || (onTell === 'repeat-before-review' && !isPastReview(row));
      return isRepeated || !row.checkout ? 'repeat' : 'rework';
    }
    case 'delivered':
      return row.delivery?.pr || row.claim ? 'rework' : null;
    case 'due':
      if (isJudgingStep(phase.step)) return 'send-back';
      if (isPastReview(row)) return null;
      return openRun(row) ? 'interrupt' : 'keep';
    default:
      return null;
  }
}

/** A person can take a row over at rest, or during a step that leaves its branch alone. */
export function mayBeTaken(row: RowRecord): boolean {
  const { phase, checkout, delivery } = row;
  if (!checkout || row.taking) return false;
  if (phase.is === 'due') return phase.step === 'work' || isJudgingStep(phase.step);
  return phase.is === 'stopped'
    ? phase.stop.reason !== 'default-branch-moved'
    : phase.is === 'delivered' && Boolean(delivery?.pr ?? row.claim);
}

const TOLD: Record<Telling, string> = {
  answer: 'has your answer, and goes on',
  retry: 'tries that step again, with your words in its brief',
  repeat: 'tries that step again, and its Worker gets your words',
  rework: 'goes back to its Worker with your words',
  interrupt: 'is interrupted, and its agent goes on with your words and its edits',
  'send-back': 'goes back to its Worker with your words, as soon as this step ends',
  keep: 'keeps your words for its Worker',
};

/** What a decision does to a row as it is now, in words that follow the row's id. */
export function effectOf(row: RowRecord, decision: Decision): string {
  switch (decision.action) {
    case 'tell':
      return TOLD[tellingOf(row) ?? 'keep'];
    case 'take':
      return decision.done ? 'goes on to the checks and the review, with your work' : 'is yours';
    case 'approve':
      return stopOf(row) ? 'is approved, and goes on' : 'may start';
    case 'park':
      return 'is parked';
    case 'abandon':
      return 'is abandoned';
    default:
      return 'goes on';
  }
}
