// A stop is a row waiting for a person's decision. Each reason for one has a line in `STOPS`, and routing.ts raises it.
// docs/architecture.md has the steps for adding a reason.

import type { DecisionAction } from './signals.js';

interface StopRule {
  /** The decisions that answer the stop, the most likely first. Any stop can also be parked or abandoned. */
  answers: readonly DecisionAction[];
  /** The stop is shown as a `terminal-failure`, not as a `recoverable-stop`. */
  isFailure?: true;
  /** Once the cause is gone, a plain retry is the cure. Otherwise Wave advises new words for the Worker. */
  retryCures?: true;
  /**
   * What a `tell` does, where that is not another round for the Worker: `keep` the words for later, or `repeat` the
   * failed step. `repeat-before-review` does so only if the step came before the review.
   */
  onTell?: 'keep' | 'repeat' | 'repeat-before-review';
  /** A person has said no to the PR as it was, so an earlier yes to land it is void. */
  endsOffer?: true;
}

const FAILED_STEP = { answers: ['retry'], retryCures: true, onTell: 'repeat-before-review' } as const;

export const STOPS = {
  'worker-question': { answers: ['answer'] },
  'worker-failed': { answers: ['retry'], isFailure: true },
  'worker-stalled': { answers: ['retry'] },
  'same-file-conflict': { answers: ['retry'], isFailure: true },
  'submodule-changed': { answers: ['retry'], retryCures: true },
  taken: { answers: ['take'], onTell: 'keep', endsOffer: true },
  'default-branch-moved': { answers: ['approve'], onTell: 'keep' },
  'protected-change': { answers: ['approve', 'retry'] },
  'unusual-file': { answers: ['approve', 'retry'] },
  'secret-found': { answers: ['retry'] },
  'possible-secret': { answers: ['approve', 'retry'] },
  placeholder: { answers: [], isFailure: true },
  're-dispatch-cap-exhausted': { answers: ['rule', 'retry'] },
  'public-api-approval-required': { answers: ['approve'] },
  'reviewer-questions-blocking': { answers: ['answer'] },
  'reviewer-failed': FAILED_STEP,
  'review-unreliable': { answers: ['approve', 're-review'] },
  'step-failed': FAILED_STEP,
  'ci-failed': { answers: ['retry', 'revise', 'approve'] },
  'changes-requested-on-pr': { answers: ['retry', 'revise'] },
  'pr-closed': { ...FAILED_STEP, endsOffer: true },
  'pr-retargeted': { ...FAILED_STEP, endsOffer: true },
  'blocker-changed': { ...FAILED_STEP, onTell: 'repeat' },
  'head-moved': { answers: ['re-review'] },
  'landing-failed': { ...FAILED_STEP, onTell: 'repeat' },
} as const satisfies Record<string, StopRule>;

export type CoreStopReason = keyof typeof STOPS;

/** The reasons whose stop takes an approval. The compiler asks for each in approvals.ts. */
export type ApprovableReason = {
  [Reason in CoreStopReason]: 'approve' extends (typeof STOPS)[Reason]['answers'][number] ? Reason : never;
}[CoreStopReason];

/** A wave file or a war room can stop a row for reasons of its own. */
export type StopReason = CoreStopReason | (string & {});

export interface Stop {
  id: string;
  reason: StopReason;
  kind: 'recoverable-stop' | 'terminal-failure';
  question: string;
  options: DecisionAction[];
}

/** Undefined for a reason of a source's own. */
export const ruleOf = (reason: StopReason): StopRule | undefined => (STOPS as Record<string, StopRule>)[reason];

export function raiseStop(id: string, reason: StopReason, question: string, own: DecisionAction[] = ['retry']): Stop {
  const { answers = own, isFailure = false } = ruleOf(reason) ?? {};
  const kind = isFailure ? 'terminal-failure' : 'recoverable-stop';
  return { id, reason, kind, question, options: [...answers, 'park', 'abandon'] };
}
