// Where a row goes after each step: on to the next, back to its Worker, or to a stop. The workflow journals the route
// that is chosen, so a change to these rules never changes a row's past.

import { OPTIONAL_STEP_NAMES, OPTIONAL_STEPS, type OptionalStepName } from '../agents/optional-steps/steps.js';
import { type AgentQuestion, describeFinding, type ReviewerVerdict, type WorkerReport } from '../agents/results.js';
import type { SecretFinding } from '../base/secrets/findings.js';
import { type CheckResult, checkFailures, type Inspection, someFiles } from '../task/evidence.js';
import { headlineOf } from './nothing-to-do.js';
import type { WaveObjection } from './orders.js';
import {
  type FinalEnd,
  isJudgingStep,
  type Position,
  type Route,
  type StepName,
  type StepResult,
  stopAt,
  stopForAnyReason,
} from './routes.js';
import { routeForgeEvent, routeObstacle } from './routing-delivery.js';
import type { StopReason } from './stops.js';

/** Sends the row back to its Worker, or stops it if it has had its one re-dispatch, for whatever cause. */
function reDispatch({ iteration, claim, leftOut = [] }: Position, faults: string[], reason: StopReason): Route {
  const doubt = claim ? [`Wave could not confirm that the task needs no change ("${headlineOf(claim)}").`] : [];
  // A file that the commit lacks may be the very cause.
  const findings = [...doubt, ...faults, ...leftOut];
  if (iteration === 1) return { to: 're-dispatch', findings };
  const lead = reason === 'worker-failed' ? 'The Worker failed again.' : 'It failed twice.';
  return stopForAnyReason(reason, `${lead} ${findings.join('\n')}`, findings);
}

const realQuestions = (questions: AgentQuestion[]): AgentQuestion[] =>
  questions.filter(({ question }) => question.trim());

function ask(questions: AgentQuestion[]): string {
  return realQuestions(questions)
    .map(({ question, options }) => (options.length ? `${question} (${options.join(' / ')})` : question))
    .join('\n');
}

function routeReport(position: Position, { outcome, summary, questions }: WorkerReport): Route {
  switch (outcome) {
    case 'done':
    case 'done-with-concerns':
    case 'already-done':
    case 'duplicate':
      return { to: 'inspect' };
    case 'blocked':
      return stopAt('worker-failed', `The Worker is blocked: ${summary}`, [`The Worker was blocked: ${summary}`]);
    case 'needs-context':
      if (realQuestions(questions).length) return stopAt('worker-question', ask(questions));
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
      return stopAt('worker-stalled', `The Worker was ended: ${end.cause}`, [`The run was ended: ${end.cause}`]);
    case 'unavailable':
      return stopAt('step-failed', `The Worker cannot run: ${end.cause}`);
  }
}

function routeSecrets({ iteration }: Position, secrets: SecretFinding[], others: string[]): Route {
  const texts = secrets.map(({ text }) => text);
  const advice =
    'Take each out of the files: read it from the environment, or have a test make one up as it runs. Wave clears the history. If the task needs a sample that only looks like a secret, leave it and say so: a person is then asked.';
  const findings = [...texts, advice, ...others];
  if (iteration === 1) return { to: 're-dispatch', findings };
  return secrets.some(({ keys }) => !keys)
    ? stopAt(
        'secret-found',
        ['Its change holds a secret, and cannot be pushed until that is out.', ...texts].join('\n'),
        findings,
      )
    : stopAt(
        'possible-secret',
        ['Its change may hold a secret. Is this safe to publish?', ...texts].join('\n'),
        findings,
      );
}

function routeInspection(position: Position, inspection: Inspection): Route {
  const { changedCount, contested, conflictMarkers, forbidden, stranded, hookRefusal } = inspection;
  if (stranded) {
    const advice = 'Push that commit and retry, or give the task to a row with `Repo:` in that repository.';
    return stopAt('submodule-changed', [...stranded, advice].join('\n'));
  }
  if (hookRefusal !== undefined) {
    const finding = `A git hook refused the commit. If it objects to the subject, give your report another \`title\`.\n${hookRefusal}`;
    return reDispatch(position, [finding], 're-dispatch-cap-exhausted');
  }
  if (position.claim?.commit === null) return { to: 'compare' };
  if (changedCount === 0 && !inspection.mayBeEmpty && !position.claim && !conflictMarkers.length)
    return reDispatch(position, ['The Worker said done, but changed no file.'], 'worker-failed');
  if (inspection.head === position.revises && !conflictMarkers.length)
    return stopAt('worker-failed', 'The revision changed nothing, and its Worker did not say why.', [
      'The last revision changed nothing. Make the change, or say why not in `answers`.',
    ]);
  if (contested.length) {
    const finding = `It changed files that other rows own: ${someFiles(contested.map((c) => `${c.file} (${c.owner})`))}.`;
    return stopAt('same-file-conflict', finding, [finding]);
  }
  const findings = [
    ...(conflictMarkers.length ? [`Conflict markers are left in ${someFiles(conflictMarkers)}.`] : []),
    ...(forbidden.length ? [`It changed files that it must not touch: ${someFiles(forbidden)}.`] : []),
    ...(inspection.shortfalls ?? []),
  ];
  const misfits = (inspection.misfits ?? [])
    .filter(({ key }) => !position.admitted.includes(key))
    .map(({ text }) => text);
  if (inspection.secrets) return routeSecrets(position, inspection.secrets, [...findings, ...misfits]);
  if (findings.length) return reDispatch(position, [...findings, ...misfits], 're-dispatch-cap-exhausted');
  if (misfits.length) return reDispatch(position, misfits, 'unusual-file');
  const { objection } = inspection;
  if (objection?.for === 'agent') return reDispatch(position, objection.findings, objection.reason);
  if (objection) return { ...stopForAnyReason(objection.reason, objection.question), answers: ['answer'] };
  return position.needsChecks ? { to: 'check' } : afterChecks(position);
}

const afterChecks = (position: Position): Route =>
  position.needsReview ? { to: 'review' } : (protectedStop(position) ?? { to: 'publish' });

/**
 * The stop for a change to protected files. One approval lets the commit through, so the question lists all that it
 * covers.
 */
function protectedStop({ protectedChanges, changesApi }: Position, also: string[] = []): Route | null {
  if (!protectedChanges.length) return null;
  const lead = `It changes what judges it${changesApi ? ', and the public API' : ''}. Open the PR?`;
  return stopAt('protected-change', [lead, ...also, ...protectedChanges].join('\n'), [
    'Leave these as they were:',
    ...protectedChanges,
  ]);
}

/** Each of the wave's objections sends the row back once, and stops it the second time. */
function routeObjection({ objectionsHeard }: Position, { reason, lead, keys, findings, isFree }: WaveObjection): Route {
  return keys.some((key) => !objectionsHeard.includes(key))
    ? { to: 'meet-objection', keys, findings: [lead, ...findings], ...(isFree && { isFree }) }
    : stopForAnyReason(reason, [lead, ...findings].join('\n'), findings);
}

function routeChecks(position: Position, checks: CheckResult[]): Route {
  const findings = checkFailures(checks);
  return findings.length ? reDispatch(position, findings, 're-dispatch-cap-exhausted') : afterChecks(position);
}

function objections({ claim }: Position, { criteria, findings }: ReviewerVerdict): string[] {
  // A task that is half done is still to do.
  const unmet = criteria.filter(({ met }) => (claim ? met !== 'met' : met === 'not-met'));
  return [
    ...unmet.map((c) => `Criterion ${c.number} is not met: ${c.evidence}`),
    ...findings.filter((f) => f.severity === 'blocking').map(describeFinding),
  ];
}

function routeVerdict(position: Position, verdict: ReviewerVerdict): Route {
  if (verdict.verdict === 'questions-blocking') {
    return stopAt('reviewer-questions-blocking', ask(verdict.questions) || verdict.summary);
  }
  const blocking = objections(position, verdict);
  if (verdict.verdict === 'changes-requested' || blocking.length) {
    const advice = verdict.findings.filter((f) => f.severity === 'advisory').map((f) => `Advisory: ${f.text}`);
    const findings = [`The Reviewer wants changes: ${verdict.summary}`, ...blocking, ...advice];
    return reDispatch(position, findings, 're-dispatch-cap-exhausted');
  }
  return routeApproval(position, position.optionalSteps);
}

function routeOutcome(position: Position, step: OptionalStepName, outcome: unknown): Route {
  const doubt = outcome === null ? null : OPTIONAL_STEPS[step].doubtOf(outcome);
  if (doubt)
    return protectedStop(position, [doubt]) ?? stopAt('review-unreliable', `${doubt} Open the PR all the same?`);
  const later = OPTIONAL_STEP_NAMES.slice(OPTIONAL_STEP_NAMES.indexOf(step) + 1);
  return routeApproval(
    position,
    position.optionalSteps.filter((name) => later.includes(name)),
  );
}

const API_STOP = stopAt(
  'public-api-approval-required',
  'It changes the public API, and the Reviewer approved it. Open the PR?',
);

function routeApproval(position: Position, [nextStep]: OptionalStepName[]): Route {
  if (nextStep) return { to: nextStep };
  return (
    protectedStop(position) ?? (position.gatedBeforeDelivery && !position.apiApproved ? API_STOP : { to: 'publish' })
  );
}

function routeReviewer<Result>(
  position: Position,
  step: StepName,
  end: FinalEnd<Result>,
  onResult: (position: Position, result: Result) => Route,
): Route {
  switch (end.kind) {
    case 'result':
      return onResult(position, end.result);
    case 'failed':
    case 'stalled':
      if (position.reviewerFailures === 0) return { to: step };
      return stopAt('reviewer-failed', `The Reviewer again gave no valid verdict: ${end.cause}`);
    case 'unavailable':
      return stopAt('step-failed', `The Reviewer cannot run: ${end.cause}`);
  }
}

/** Where a row goes after a step. */
export function route(position: Position, result: StepResult): Route {
  if (position.onDefault) {
    const advice = 'Nothing lands until you have looked. Take it off again or leave it, then approve.';
    return stopAt('default-branch-moved', `${position.onDefault} ${advice}`);
  }
  if (position.taking || result.of === 'person')
    return stopAt('taken', 'You have taken it over. Say when your work in its worktree is done.');
  if (position.unheard && isJudgingStep(result.of)) return { to: 'work' };
  switch (result.of) {
    case 'told':
      return { to: 'work' };
    case 'unapproved':
      return API_STOP;
    case 'work':
      return routeWorker(position, result.end);
    case 'inspect':
      return routeInspection(position, result.inspection);
    case 'check':
      return routeChecks(position, result.checks);
    case 'review':
      return routeReviewer(position, 'review', result.end, routeVerdict);
    case 'no-drafts':
      return stopAt(
        'public-api-approval-required',
        'It changes the public API, and the forge has no drafts. May it be published and land?',
      );
    case 'placeholder':
      return stopAt(
        'placeholder',
        'It holds a placeholder of the `local` executor, which Wave neither pushes nor lands. Park it, and start its task again with an agent.',
      );
    case 'land':
      return routeObstacle(position, result.obstacle, result.head);
    case 'forge':
      return routeForgeEvent(position, result.event);
    case 'blockers':
      return stopAt(
        'blocker-changed',
        `It was built on work that has changed: ${result.change}. A retry rebuilds and reviews it.`,
      );
    case 'gathered':
      return { to: 'inspect' };
    case 'wave':
      return routeObjection(position, result.objection);
    case 'engine':
      return stopAt('step-failed', result.cause);
    default:
      return routeReviewer(position, result.of, result.end, (_, outcome) => routeOutcome(position, result.of, outcome));
  }
}
