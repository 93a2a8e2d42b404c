// The types of routing: the steps, what each can end with, and where a row can go from there.

import { isOptionalStep, type OptionalStepName } from '../agents/optional-steps/steps.js';
import type { AgentEnd } from '../agents/outcome.js';
import type { ReviewerVerdict, WorkerReport } from '../agents/results.js';
import { clip } from '../base/text.js';
import type { CheckResult, Inspection } from '../task/evidence.js';
import type { Fit, NothingToDo, Obstacle } from './delivery.js';
import type { ForgeEvent, LandingNews } from './forge-events.js';
import type { WaveObjection } from './orders.js';
import type { DecisionAction } from './signals.js';
import type { CoreStopReason, StopReason } from './stops.js';

export type StepName =
  /** Writes a person's answer into the row's source. */
  | 'amend'
  /** Puts the row's change on its blockers as they are now, in place of the old ones. */
  | 'rebuild'
  /** Merges in the default branch and any rows that this one clashes with, for the Worker to adapt to. */
  | 'adapt'
  | 'work'
  | 'inspect'
  /** Finds the commit of the row or PR that this row claims to be a duplicate of. */
  | 'compare'
  | 'check'
  | 'review'
  | OptionalStepName
  | 'publish'
  /** Merges the default branch in after the row's blockers were squashed. The change stays the same. */
  | 'restack'
  /** Puts the branch back where it was before an adaptation. */
  | 'return'
  /** The merge queue is merging the row. */
  | 'land'
  | 'finish';

/** The steps in which a Reviewer runs. */
export const isReviewStep = (step: string | null | undefined): step is 'review' | OptionalStepName =>
  step === 'review' || isOptionalStep(step);

export const isAgentStep = (step: string | null | undefined): step is 'work' | 'review' | OptionalStepName =>
  step === 'work' || isReviewStep(step);

/** The steps that judge what a Worker has left. */
export const isJudgingStep = (step: string): boolean =>
  ['inspect', 'compare', 'check'].includes(step) || isReviewStep(step);

/** Limits are waited out, so they never reach the routing. */
export type FinalEnd<Result> = Exclude<AgentEnd<Result>, { kind: 'limited' }>;

export type StepResult =
  | { of: 'work'; end: FinalEnd<WorkerReport> }
  /** The row starts at other rows' work, so no Worker ran. */
  | { of: 'gathered' }
  | { of: 'inspect'; inspection: Inspection }
  | { of: 'check'; checks: CheckResult[] }
  | { of: 'review'; end: FinalEnd<ReviewerVerdict> }
  | { of: OptionalStepName; end: FinalEnd<unknown> }
  /** The PR must be a draft, and the forge has no drafts. */
  | { of: 'no-drafts' }
  /** The row was about to be published, and its change to the public API needs an approval first. */
  | { of: 'unapproved' }
  /** A person has said something that the Worker has yet to hear. */
  | { of: 'told' }
  /** The row was about to be pushed or landed, and holds the work of the `local` executor. */
  | { of: 'placeholder' }
  | { of: 'land'; obstacle: Obstacle; head: string }
  | { of: 'forge'; event: Exclude<ForgeEvent, { kind: 'merged' | 'commented' } | LandingNews> }
  | { of: 'blockers'; change: string }
  | { of: 'wave'; objection: WaveObjection }
  | { of: 'engine'; cause: string }
  /** A person takes the row over between two steps. */
  | { of: 'person' };

export type Route =
  | { to: StepName }
  /** A new round. The first two begin with the Worker, and `send-back` with a merge of the default branch. */
  | { to: 're-dispatch' | 'revise'; findings: string[] }
  | { to: 'send-back'; findings: string[]; fit?: Fit }
  | { to: 'meet-objection'; keys: string[]; findings: string[]; isFree?: true }
  /** `answers` are the decisions that lift a stop whose reason comes from a source, and so is not in `STOPS`. */
  | { to: 'stop'; reason: StopReason; question: string; findings: string[]; answers?: DecisionAction[]; fit?: Fit };

/** What the routing knows of a row. */
export interface Position {
  /** The round's number, not counting rounds that were no fault of the row's. */
  iteration: number;
  /** The row needs an approval before it is delivered. */
  gatedBeforeDelivery: boolean;
  /** Set while the row claims to need no change. */
  claim?: NothingToDo | null;
  /** The checks are still to pass on this very head. */
  needsChecks: boolean;
  needsReview: boolean;
  /** The optional steps that must follow an approval. */
  optionalSteps: OptionalStepName[];
  /** How many Reviewer runs in succession gave no verdict, before this one. */
  reviewerFailures: number;
  /** A person has approved this change to the public API. */
  apiApproved: boolean;
  /** The keys of the findings that a person has approved. */
  admitted: string[];
  /** As in Inspection. */
  leftOut?: string[];
  /** The row's changes to protected files, in words, if they wait for an approval. */
  protectedChanges: string[];
  changesApi: boolean;
  /** The PR's commit, if this round is a revision whose Worker has answered no point. */
  revises: string | null;
  onDefault: string | null;
  /** `unheard`: a person has said something that no Worker has heard. `taking`: a person has asked for the row. */
  unheard: boolean;
  taking: boolean;
  freeRounds: number;
  /** Revisions that `host.autoRevise` still grants. */
  autoRevisions: number;
  objectionsHeard: string[];
}

type StopRoute = Extract<Route, { to: 'stop' }>;

/** A stop for any reason, even one of a source's own. `findings` are what the Worker is given on a retry. */
export function stopForAnyReason(reason: StopReason, question: string, findings: string[] = []): StopRoute {
  return { to: 'stop', reason, question: clip(question, 3000), findings };
}

/** A stop whose reason the compiler checks against `STOPS`. */
export const stopAt = (reason: CoreStopReason, question: string, findings?: string[]): StopRoute =>
  stopForAnyReason(reason, question, findings);
