import type { AgentEnd } from '../agents/outcome.js';
import type { Question, ReviewerVerdict, WorkerReport } from '../agents/results.js';
import type { Risk } from '../plan/row.js';
import { type DefectTrial, describeDefectTrial } from '../planted-defects/trials.js';
import type { ForgeEvent } from '../signals.js';
import type { Obstacle } from './delivery.js';
import { type CheckResult, checkFailures, type Inspection, someFiles } from './evidence.js';
import type { PartPosition } from './parts.js';
import { routeForgeEvent, routeObstacle } from './routing-delivery.js';
import { type StopReason, stopAt as stop } from './stops.js';

export type Step =
  | 'amend'
  | 'work'
  | 'inspect'
  | 'check'
  | 'review'
  /** Tests the Reviewer on a copy of the change with a planted defect. */
  | 'control'
  | 'publish'
  /** Puts its change on its blockers as they are now, in place of the old ones. */
  | 'rebuild'
  /** Merges the default branch in, for the Worker to adapt to. */
  | 'adapt'
  /** Merges the default branch in after its blockers were squashed. The change stays the same. */
  | 'restack'
  | 'land'
  | 'finish';

export interface Position {
  iteration: number;
  risk: Risk;
  part?: PartPosition;
  /** Reviewer runs in a row that gave no verdict, before this one. */
  reviewerFailures: number;
  /** The checks have passed on this very head. */
  checked: boolean;
  /** An operator has approved this very head. */
  approved: boolean;
  /** An approval must be followed by a control. */
  control: boolean;
  /** A landing has already sent it back once. */
  sentBack: boolean;
  /** Revisions that `host.autoRevise` still grants. */
  autoRevisions: number;
}

/** Limits are waited out, so they never reach the routing. */
export type FinalEnd<Result> = Exclude<AgentEnd<Result>, { kind: 'limited' }>;

export type StepResult =
  | { of: 'work'; end: FinalEnd<WorkerReport> }
  | { of: 'inspect'; inspection: Inspection }
  | { of: 'check'; checks: CheckResult[] }
  | { of: 'review'; end: FinalEnd<ReviewerVerdict> }
  | { of: 'control'; end: FinalEnd<DefectTrial> }
  | { of: 'land'; obstacle: Obstacle; head: string }
  | { of: 'forge'; event: Exclude<ForgeEvent, { kind: 'merged' }> }
  | { of: 'blockers'; change: string }
  | { of: 'gathered' }
  | { of: 'gate'; gate: string; keys: string[]; findings: string[] }
  | { of: 'engine'; cause: string };

export type Route =
  | { to: Step }
  | { to: 're-dispatch' | 'revise' | 'send-back'; findings: string[] }
  | { to: 'gate'; keys: string[]; findings: string[] }
  | { to: 'stop'; reason: StopReason; question: string; findings: string[] };

/** There is one re-dispatch in all, whatever its cause. */
function reDispatch({ iteration }: Position, findings: string[], reason: StopReason): Route {
  if (iteration === 1) return { to: 're-dispatch', findings };
  const lead = reason === 'worker-failed' ? 'The Worker failed again.' : 'The one re-dispatch is used up.';
  return stop(reason, `${lead} ${findings.join('\n')}`, findings);
}

const realQuestions = (questions: Question[]): Question[] => questions.filter(({ question }) => question.trim());

function ask(questions: Question[]): string {
  return realQuestions(questions)
    .map(({ question, options }) => (options.length ? `${question} (${options.join(' / ')})` : question))
    .join('\n');
}

function routeReport(position: Position, { outcome, summary, questions }: WorkerReport): Route {
  switch (outcome) {
    case 'done':
    case 'done-with-concerns':
      return { to: 'inspect' };
    case 'blocked':
      return stop('worker-failed', `The Worker is blocked: ${summary}`, [`The Worker was blocked: ${summary}`]);
    case 'needs-context':
      if (realQuestions(questions).length) return stop('worker-question', ask(questions));
      return reDispatch(
        position,
        [`The Worker lacked context but asked nothing: ${summary}`],
        're-dispatch-cap-exhausted',
      );
  }
}

function routeWorker(position: Position, end: FinalEnd<WorkerReport>): Route {
  switch (end.kind) {
    case 'result':
      return routeReport(position, end.result);
    case 'failed':
      return reDispatch(position, [`The run ended without a report: ${end.cause}`], 'worker-failed');
    case 'stalled':
      return stop('worker-stalled', `The Worker was ended: ${end.cause}`, [`The run was ended: ${end.cause}`]);
    case 'unavailable':
      return stop('step-failed', `The Worker cannot run: ${end.cause}`);
  }
}

function routeInspection(position: Position, inspection: Inspection): Route {
  const { changedCount, contested, conflictMarkers, forbidden } = inspection;
  if (changedCount === 0 && !inspection.mayBeEmpty)
    return reDispatch(position, ['The Worker said done, but changed no file.'], 'worker-failed');
  if (contested.length) {
    const finding = `It changed files that other rows own: ${someFiles(contested.map((c) => `${c.file} (${c.owner})`))}.`;
    return stop('same-file-conflict', finding, [finding]);
  }
  const findings = [
    ...(conflictMarkers.length ? [`Conflict markers are left in ${someFiles(conflictMarkers)}.`] : []),
    ...(forbidden.length ? [`It changed files that it must not touch: ${someFiles(forbidden)}.`] : []),
    ...(inspection.shortfalls ?? []),
  ];
  if (findings.length) return reDispatch(position, findings, 're-dispatch-cap-exhausted');
  const { part } = position;
  if (part?.owed.length) return reDispatch(position, part.owed, 'challenge-unanswered');
  if (part?.disproved)
    return stop(
      'assumption-failed',
      `The riskiest assumption failed: ${part.disproved}\nAnswer with a pivot, or cancel.`,
    );
  if (part && !part.checked) return { to: 'publish' };
  return position.checked ? afterChecks(position) : { to: 'check' };
}

const afterChecks = ({ part }: Position): Route => ({ to: part && !part.reviewed ? 'publish' : 'review' });

/** Each fault sends its owner back once. The delivery owns none, and only shows what a person must do. */
function routeGate({ part }: Position, { gate, keys, findings }: Extract<StepResult, { of: 'gate' }>): Route {
  const lead = `The closure gate "${gate}" fails.`;
  const isNew = part && !part.isDelivery && keys.some((key) => !part.gatesFailed.includes(key));
  return isNew
    ? { to: 'gate', keys, findings: [lead, ...findings] }
    : stop('closure-blocked', [lead, ...findings].join('\n'), findings);
}

function routeChecks(position: Position, checks: CheckResult[]): Route {
  const findings = checkFailures(checks);
  return findings.length ? reDispatch(position, findings, 're-dispatch-cap-exhausted') : afterChecks(position);
}

function objections({ criteria, findings }: ReviewerVerdict): string[] {
  return [
    ...criteria.filter(({ met }) => met === 'not-met').map((c) => `Criterion ${c.number} is not met: ${c.evidence}`),
    ...findings.filter((f) => f.severity === 'blocking').map((f) => (f.file ? `${f.file}: ${f.text}` : f.text)),
  ];
}

function routeVerdict(position: Position, verdict: ReviewerVerdict): Route {
  if (verdict.verdict === 'questions-blocking') {
    return stop('reviewer-questions-blocking', ask(verdict.questions) || verdict.summary);
  }
  const blocking = objections(verdict);
  if (verdict.verdict === 'changes-requested' || blocking.length) {
    const advice = verdict.findings.filter((f) => f.severity === 'advisory').map((f) => `Advisory: ${f.text}`);
    const findings = [`The Reviewer wants changes: ${verdict.summary}`, ...blocking, ...advice];
    return reDispatch(position, findings, 're-dispatch-cap-exhausted');
  }
  return position.control ? { to: 'control' } : routeApproval(position);
}

function routeControl(position: Position, control: DefectTrial): Route {
  if (!control || control.caught) return routeApproval(position);
  return stop(
    'review-unreliable',
    `${describeDefectTrial(control)} So its approval says little. Open the PR all the same?`,
  );
}

function routeApproval(position: Position): Route {
  if (position.risk === 'public-API-change' && !position.approved) {
    return stop(
      'public-api-approval-required',
      'It changes the public API, and the Reviewer approved it. Open the PR?',
    );
  }
  return { to: 'publish' };
}

function routeReviewer<Result>(
  position: Position,
  step: Step,
  end: FinalEnd<Result>,
  onResult: (position: Position, result: Result) => Route,
): Route {
  switch (end.kind) {
    case 'result':
      return onResult(position, end.result);
    case 'failed':
    case 'stalled':
      if (position.reviewerFailures === 0) return { to: step };
      return stop('reviewer-failed', `The Reviewer again gave no valid verdict: ${end.cause}`);
    case 'unavailable':
      return stop('step-failed', `The Reviewer cannot run: ${end.cause}`);
  }
}

/** Where a row goes after a step. */
export function route(position: Position, result: StepResult): Route {
  switch (result.of) {
    case 'work':
      return routeWorker(position, result.end);
    case 'inspect':
      return routeInspection(position, result.inspection);
    case 'check':
      return routeChecks(position, result.checks);
    case 'review':
      return routeReviewer(position, 'review', result.end, routeVerdict);
    case 'control':
      return routeReviewer(position, 'control', result.end, routeControl);
    case 'land':
      return routeObstacle(position, result.obstacle, result.head);
    case 'forge':
      return routeForgeEvent(position, result.event);
    case 'blockers':
      return stop(
        'blocker-changed',
        `It was built on work that has changed: ${result.change}. A retry rebuilds and reviews it.`,
      );
    case 'gathered':
      return { to: 'inspect' };
    case 'gate':
      return routeGate(position, result);
    case 'engine':
      return stop('step-failed', result.cause);
  }
}
