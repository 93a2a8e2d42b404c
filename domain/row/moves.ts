// The few ways in which a row's phase can change. `transition` is built from these.

import { describeDenials } from '../config/sandbox/denials.js';
import type { Fit } from './delivery.js';
import type { Checkout, Ending, Landing, Phase, RowRecord, RowState } from './record.js';
import { endingOf, isGated, stopOf, waitsAtGate } from './record.js';
import { isReviewStep, type Route, type StepName, stopAt } from './routes.js';
import { raiseStop } from './stops.js';

/** A row that is ending or has landed stays so, whatever a step that was under way still reports. */
export function enter(row: RowRecord, phase: Phase, state: RowState = row.state): RowRecord {
  return endingOf(row) || row.phase.is === 'landed' ? row : { ...row, phase, state };
}

export const goTo = (row: RowRecord, step: StepName, state?: RowState): RowRecord =>
  enter(row, { is: 'due', step }, state);

/** The step that the row is at or, at a stop, the step that led there. */
export const currentStep = ({ phase }: RowRecord): StepName | null => ('step' in phase ? phase.step : null);

function stopped(row: RowRecord, { reason, question, answers }: Extract<Route, { to: 'stop' }>): RowRecord {
  const stopCount = row.stopCount + 1;
  // The question lists what the sandbox blocked, since the agent's own account may not mention that.
  const blocked =
    currentStep(row) === 'work' || reason.startsWith('reviewer-') || reason === 'step-failed'
      ? describeDenials(row.runs.at(-1)?.blocked ?? [])
      : '';
  const stop = raiseStop(`${row.id}.${stopCount}`, reason, `${question}\n${blocked}`.trim(), answers);
  return { ...enter(row, { is: 'stopped', stop, step: currentStep(row) }), stopCount };
}

/** Makes the row delivered again. If its commit still needs an approval, the row stops to ask for one. */
export function rest(row: RowRecord, state?: RowState): RowRecord {
  // Asking again would make a new stop, and so refuse an answer that is on its way.
  if (waitsAtGate(row) && isGated(row)) return row;
  const delivered = enter(row, { is: 'delivered' }, state);
  const question = 'It changes the public API, and the Reviewer approved it. May it land?';
  return isGated(row) && delivered.phase.is === 'delivered'
    ? stopped(delivered, stopAt('public-api-approval-required', question))
    : delivered;
}

/** Leaves a stop, and goes back to the step that led there. */
export function goOn(row: RowRecord): RowRecord {
  const step = currentStep(row);
  return step ? goTo(row, step) : rest(row);
}

export function nextRound(row: RowRecord, step: StepName, findings: string[], kind = row.round.kind): RowRecord {
  const failedRuns = row.checkout?.checks?.flatMap(({ result, log }) => (result === 'failed' && log ? log : []));
  const round = { ...row.round, number: row.round.number + 1, kind, findings, failedRuns };
  const sentBackFor = [...row.sentBackFor, { iteration: round.number, findings }];
  return {
    ...goTo(row, step, 're-dispatched'),
    round,
    sentBackFor,
    claim: null,
    landing: { ...row.landing, held: null },
  };
}

export function beginEnding(row: RowRecord, as: Ending['as'], reason: string | null): RowRecord {
  const ending = { as, from: row.state, stop: stopOf(row), reason };
  return enter(row, { is: 'ending', ending }, row.state === 'planned' ? 'planned' : 'failed');
}

export const withCheckout = (row: RowRecord, change: Partial<Checkout>): RowRecord => ({
  ...row,
  checkout: row.checkout && { ...row.checkout, ...change },
});

export const withLanding = (row: RowRecord, change: Partial<Landing>): RowRecord => ({
  ...row,
  landing: { ...row.landing, ...change },
});

/** Begins an adaptation, and remembers the reviewed commit that it may have to return to. */
export function beginAdaptation(row: RowRecord, findings: string[], fit: Fit | undefined): RowRecord {
  const { checkout, landing, adaptations } = row;
  const next = nextRound(row, 'adapt', findings, 'adaptation');
  const on = fit?.on.filter((base) => fit.optional.includes(base.row)) ?? [];
  const added = checkout && on.length ? [{ on, before: { checkout, restacked: landing.restacked } }] : [];
  return { ...next, round: { ...next.round, fit }, adaptations: [...adaptations, ...added] };
}

/**
 * A person's commit turns the round into a revision. An adaptation that has not merged anything in yet is forgotten.
 */
function withOthersCommit(row: RowRecord): RowRecord {
  const adaptations = row.adaptations.filter(({ before }) => before.checkout.head !== row.checkout?.head);
  return { ...row, adaptations, round: { ...row.round, kind: 'change', keep: undefined } };
}

export function followRoute(before: RowRecord, route: Route): RowRecord {
  const row = route.to === 'stop' && route.reason === 'head-moved' ? withOthersCommit(before) : before;
  switch (route.to) {
    case 're-dispatch':
      return nextRound(row, 'work', route.findings);
    case 'revise':
      return { ...nextRound(row, 'work', route.findings), autoRevised: row.autoRevised + 1 };
    case 'meet-objection':
      return withLanding(
        { ...nextRound(row, 'work', route.findings), objectionsHeard: [...row.objectionsHeard, ...route.keys] },
        { freeRounds: row.landing.freeRounds + Number(route.isFree === true) },
      );
    case 'send-back':
      return withLanding(beginAdaptation(row, route.findings, route.fit), { freeRounds: row.landing.freeRounds + 1 });
    case 'stop':
      return {
        ...stopped(row, route),
        taking: false,
        round: {
          ...row.round,
          ...(route.findings.length > 0 && { findings: route.findings }),
          ...(route.fit && { fit: route.fit }),
        },
        reviewerFailures: row.reviewerFailures + Number(route.reason === 'reviewer-failed'),
      };
    default:
      if (!isReviewStep(route.to)) return goTo(row, route.to, route.to === 'publish' ? 'approved' : row.state);
      return { ...goTo(row, route.to), reviewerFailures: currentStep(row) === route.to ? row.reviewerFailures + 1 : 0 };
  }
}
