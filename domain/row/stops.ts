import type { DecisionAction } from './signals.js';

export type StopKind = 'recoverable-stop' | 'terminal-failure';

/** Every stop, with the decisions that answer it. Any of them can also be parked or abandoned. */
export const STOPS = {
  'worker-question': { kind: 'recoverable-stop', answers: ['answer'] },
  'worker-failed': { kind: 'terminal-failure', answers: ['retry'] },
  'worker-stalled': { kind: 'recoverable-stop', answers: ['retry'] },
  'same-file-conflict': { kind: 'terminal-failure', answers: ['retry'] },
  'submodule-changed': { kind: 'recoverable-stop', answers: ['retry'] },
  taken: { kind: 'recoverable-stop', answers: ['take'] },
  'default-branch-moved': { kind: 'recoverable-stop', answers: ['approve'] },
  'protected-change': { kind: 'recoverable-stop', answers: ['approve', 'retry'] },
  'unusual-file': { kind: 'recoverable-stop', answers: ['approve', 'retry'] },
  'secret-found': { kind: 'recoverable-stop', answers: ['retry'] },
  'possible-secret': { kind: 'recoverable-stop', answers: ['approve', 'retry'] },
  placeholder: { kind: 'terminal-failure', answers: [] },
  're-dispatch-cap-exhausted': { kind: 'recoverable-stop', answers: ['rule', 'retry'] },
  'public-api-approval-required': { kind: 'recoverable-stop', answers: ['approve'] },
  'reviewer-questions-blocking': { kind: 'recoverable-stop', answers: ['answer'] },
  'reviewer-failed': { kind: 'recoverable-stop', answers: ['retry'] },
  'review-unreliable': { kind: 'recoverable-stop', answers: ['approve', 're-review'] },
  'step-failed': { kind: 'recoverable-stop', answers: ['retry'] },
  'ci-failed': { kind: 'recoverable-stop', answers: ['retry', 'revise', 'approve'] },
  'changes-requested-on-pr': { kind: 'recoverable-stop', answers: ['retry', 'revise'] },
  'pr-closed': { kind: 'recoverable-stop', answers: ['retry'] },
  'pr-retargeted': { kind: 'recoverable-stop', answers: ['retry'] },
  'blocker-changed': { kind: 'recoverable-stop', answers: ['retry'] },
  'head-moved': { kind: 'recoverable-stop', answers: ['re-review'] },
  'landing-failed': { kind: 'recoverable-stop', answers: ['retry'] },
} satisfies Record<string, { kind: StopKind; answers: DecisionAction[] }>;

/** A wave file or a war room can stop a row for reasons of its own. */
export type StopReason = keyof typeof STOPS | (string & {});

export interface Stop {
  id: string;
  reason: StopReason;
  kind: StopKind;
  question: string;
  options: DecisionAction[];
}

export function raiseStop(id: string, reason: StopReason, question: string, own: DecisionAction[] = ['retry']): Stop {
  const known: Partial<Record<string, { kind: StopKind; answers: DecisionAction[] }>> = STOPS;
  const { kind, answers } = known[reason] ?? { kind: 'recoverable-stop', answers: own };
  return { id, reason, kind, question, options: [...answers, 'park', 'abandon'] };
}
