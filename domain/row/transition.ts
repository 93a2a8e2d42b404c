// A row's state machine. The row's workflow journals an entry for each thing that happens (entries.ts), and the row's
// record (record.ts) is the fold of those entries by `transition`. The workflow and every client compute the same fold,
// so they cannot disagree.
//
// Three pure questions are asked of a record: which step is due (steps.ts), where a step's result leads (routing.ts),
// and which decisions a person may make (decisions.ts). Their answers become entries too.

import { difference, pick } from 'es-toolkit';
import { isOptionalStep, OPTIONAL_STEPS } from '../agents/optional-steps/steps.js';
import type { Stamped } from '../base/journal.js';
import { afterDecision } from './after-decision.js';
import { admittedKeys } from './consent.js';
import type { NothingToDo } from './delivery.js';
import {
  delivered,
  heard,
  rebased,
  restacked,
  returned,
  returning,
  shedding,
  tainted,
  withUpstream,
} from './delivery-moves.js';
import { discloseChecks, discloseInspection, discloseOnce, discloseReport, discloseVerdict } from './disclosures.js';
import type { EntryOf, RowEntry } from './entries.js';
import { pushOf } from './forge-events.js';
import { openRun, type Run } from './ledger.js';
import {
  beginEnding,
  currentStep,
  enter,
  followRoute,
  goOn,
  goTo,
  nextRound,
  rest,
  withCheckout,
  withLanding,
} from './moves.js';
import { nothingToDoOf } from './nothing-to-do.js';
import { offerAfter } from './offer.js';
import { endingOf, landedOf, type Phase, plannedRow, type RowRecord, type RowState } from './record.js';
import { withRoundChange } from './round-changes.js';
import type { StepResult } from './routes.js';
import { isAgentStep } from './routes.js';
import { dueStep } from './steps.js';
import { saidAfter } from './words.js';

const changeLast = <Item>(items: readonly Item[], change: Partial<Item>): Item[] =>
  items.map((item, index) => (index === items.length - 1 ? { ...item, ...change } : item));

/** An agent's result waits in the phase until it is routed, so that nothing can make the agent run again. */
const holding = (row: RowRecord, result: StepResult, state?: RowState): RowRecord =>
  row.phase.is === 'due' ? enter(row, { ...row.phase, result }, state) : row;

function dispatched(row: RowRecord, entry: EntryOf<'dispatched'>): RowRecord {
  const { branch, anchor, builtOn, host, agent, criteria: criteriaCount, at } = entry;
  const state = row.round.number === 1 ? 'dispatched' : 're-dispatched';
  return {
    ...enter(row, { is: 'due', step: 'work', dispatched: true }, state),
    checkout: {
      head: null,
      inspection: null,
      ...row.checkout,
      branch,
      anchor,
      builtOn,
      checks: null,
      upstream: withUpstream(row.checkout?.upstream, entry.upstream),
    },
    host,
    agent,
    criteriaCount,
    startedAt: row.startedAt ?? at,
  };
}

/** After its host was given up, a row goes on from what origin has: the commit of its PR, or nothing. */
function moved(row: RowRecord, at: number): RowRecord {
  const { delivery } = row;
  const runs = openRun(row) ? changeLast(row.runs, { endedAt: at, end: 'failed' }) : row.runs;
  const left = { ...row, runs, host: null, leavingHost: false };
  const restart = row.round.kind === 'adaptation' ? 'adapt' : 'work';
  if (!delivery) return { ...goTo(left, restart), checkout: null };
  const pushed = withCheckout(left, { anchor: delivery.anchor, head: delivery.head });
  if (row.checkout?.head === delivery.head || landedOf(row)) return goOn(pushed);
  return withCheckout(goTo(pushed, restart), { inspection: null, checks: null });
}

function runStarted(row: RowRecord, { key, role, agent, fallback, at }: EntryOf<'run-started'>): RowRecord {
  const step = currentStep(row);
  const unended = { endedAt: null, end: null, usage: null, conversation: null };
  const run: Run = { key, role, agent, fallback, iteration: row.round.number, startedAt: at, ...unended };
  if (isOptionalStep(step)) return { ...row, unheard: false, runs: [...row.runs, { ...run, [step]: 'pending' }] };
  const next = { ...row, unheard: false, runs: [...row.runs, run] };
  return role === 'reviewer' ? enter(next, row.phase, 'reviewing') : next;
}

/** Each run finds the same things again. */
const withNotices = (row: RowRecord, notices: string[] = []): RowRecord => ({
  ...row,
  notices: [...row.notices, ...difference(notices, row.notices)],
});

function runEnded(
  row: RowRecord,
  { at, end, cause, usage, conversation, blocked, trespass, mentions, pictures, notices }: EntryOf<'run-ended'>,
): RowRecord {
  const runs = changeLast(row.runs, { endedAt: at, end, usage, conversation, ...(blocked && { blocked }) });
  const isNews = trespass?.onDefault && !admittedKeys(row).includes(trespass.onDefault);
  const next = discloseOnce(
    {
      ...withNotices(row, notices),
      runs,
      onDefault: isNews ? trespass.onDefault : row.onDefault,
      mentions: mentions ?? row.mentions,
      workerPictures: pictures ? { iteration: row.round.number, pictures } : row.workerPictures,
    },
    trespass?.others ?? [],
  );
  const step = currentStep(row);
  if (end === 'result' || end === 'limited' || end === 'interrupted' || !isAgentStep(step)) return next;
  return holding(next, { of: step, end: { kind: end, cause: cause ?? '' } });
}

function inspected(row: RowRecord, { inspection, anchor, claim, ...entry }: EntryOf<'inspected'>): RowRecord {
  const upstream = withUpstream(row.checkout?.upstream, entry.upstream);
  const isSame = inspection.head === row.checkout?.head && anchor === row.checkout.anchor;
  const head = inspection.head === anchor && !inspection.mayBeEmpty && !claim ? null : inspection.head;
  const next = withCheckout(goTo({ ...row, claim: claim ?? null }, 'inspect'), {
    inspection,
    anchor,
    head,
    upstream,
    ...(!isSame && { checks: null }),
  });
  return discloseInspection(withRoundChange(next), inspection);
}

const withClaim = (row: RowRecord, change: Partial<NothingToDo>): RowRecord => ({
  ...row,
  claim: row.claim && { ...row.claim, ...change },
});

function reviewed(row: RowRecord, { verdict, criteria, correctedBy }: EntryOf<'reviewed'>): RowRecord {
  const { head = null, inspection, checks, proof } = row.checkout ?? {};
  const review = { iteration: row.round.number, head, changed: inspection?.changed ?? [], checks: checks ?? [] };
  const next = holding(row, { of: 'review', end: { kind: 'result', result: verdict } }, 'verdict-in');
  const reviews = [
    ...row.reviews,
    { ...review, verdict, criteria, ...(proof && { proof }), ...(correctedBy && { correctedBy }) },
  ];
  return discloseVerdict({ ...next, reviews, reviewerFailures: 0, criteriaCount: criteria.length }, verdict);
}

function optionalStepEnded(row: RowRecord, { step, outcome }: EntryOf<'optional-step-ended'>): RowRecord {
  return {
    ...holding(row, { of: step, end: { kind: 'result', result: outcome } }),
    reviews: changeLast(row.reviews, { [step]: outcome }),
    runs: outcome === null ? row.runs : changeLast(row.runs, { [step]: OPTIONAL_STEPS[step].markOf(outcome) }),
  };
}

function apply(row: RowRecord, entry: Stamped<RowEntry>): RowRecord {
  switch (entry.type) {
    case 'placed':
      return { ...row, host: entry.host };
    case 'moved':
      return moved(row, entry.at);
    case 'amended':
      return goTo(row, row.amendments.at(-1)?.resumeAt ?? 'work');
    case 'outdated':
      return nextRound(row, 'rebuild', ['A role before this one has run again. Judge the work anew.'], 'rerun');
    case 'rebased':
      return rebased(row, entry);
    case 'dispatched':
      return dispatched(row, entry);
    case 'run-started':
      return runStarted(row, entry);
    case 'run-ended':
      return runEnded(row, entry);
    case 'reported': {
      const { report } = entry;
      const next = holding(row, { of: 'work', end: { kind: 'result', result: report } }, 'report-in');
      return discloseReport({ ...next, reports: [...row.reports, { iteration: row.round.number, report }] }, report);
    }
    case 'inspected':
      return inspected(row, entry);
    case 'compared':
      return withCheckout(goTo(withClaim(row, pick(entry, ['commit', 'rows', 'pr'])), 'check'), { checks: null });
    case 'checked': {
      const { checks, proof } = entry;
      const notices = checks.flatMap((check) => check.notices ?? []);
      return discloseChecks(withCheckout(withNotices(row, notices), { checks, proof }), checks);
    }
    case 'recalled':
      return { ...row, lessonsGiven: [...row.lessonsGiven, ...entry.lessons] };
    case 'learnt':
      return { ...row, learnt: entry.lessons };
    case 'reviewed':
      return reviewed(row, entry);
    case 'optional-step-ended':
      return optionalStepEnded(row, entry);
    case 'routed':
      return followRoute(row, entry.route);
    case 'decided':
      return afterDecision(row, entry);
    case 'unblocked':
      return goOn(row);
    case 'published': {
      const { pr, at, gated = false, draft = false } = entry;
      return delivered(row, { pr, head: pr.head, at, gated, draft });
    }
    case 'handed-in':
    case 'concluded':
      return delivered(row, { pr: null, head: entry.head, at: entry.at, gated: false, draft: false });
    case 'opposed':
      return withClaim(row, { opposition: entry.why });
    case 'emptied':
      return withLanding(goTo({ ...row, claim: entry.claim }, 'publish'), { held: null });
    case 'original-changed':
      // A row that has a change of its own only needs its PR again.
      return row.claim?.byTrain ? goTo({ ...row, claim: null }, 'publish') : goTo(row, 'compare', 'report-in');
    case 'original-merged':
      return withClaim(row, { commit: entry.commit, pr: row.claim?.pr && { ...row.claim.pr, isMerged: true } });
    case 'consented':
      return { ...row, consents: [...row.consents, entry.consent] };
    case 'shedding':
      return shedding(row, entry.change);
    case 'tainted':
      return tainted(row);
    case 'returning':
      return returning(row, entry.keep);
    case 'returned':
      return returned(row);
    case 'heard':
      return heard(row, entry);
    case 'observed':
      return { ...row, observed: [...row.observed, entry.key] };
    case 'turn-begun':
      return withLanding(goTo(row, entry.step), { held: row.landing.held?.queued ? row.landing.held : null });
    case 'turn-ended': {
      const { held: why, under, basis, byRule, queued } = entry;
      return withLanding(
        { ...rest(row), wait: null },
        { held: why === null ? null : { why, under, basis, byRule, queued } },
      );
    }
    case 'restacked':
      return restacked(row, entry);
    case 'landed': {
      const phase: Phase = { is: 'landed', landed: { ...entry.landed, at: entry.at }, clearedAway: false };
      return withLanding({ ...enter(row, phase, 'landed'), wait: null }, { held: null });
    }
    case 'finished':
      return row.phase.is === 'landed'
        ? { ...row, phase: { ...row.phase, clearedAway: true }, saved: entry.saved }
        : row;
    case 'withdrawn':
      return beginEnding(row, 'parked', entry.reason);
    case 'retired': {
      const ending = endingOf(row);
      return ending
        ? { ...row, phase: { is: 'dropped', ending }, state: ending.as, wait: null, saved: entry.saved }
        : row;
    }
    case 'refused':
      return { ...row, receipts: [...row.receipts, { requestId: entry.requestId, refusal: entry.refusal }] };
    case 'noticed':
      return { ...row, notices: [...row.notices, entry.text] };
    case 'waiting':
      return { ...row, wait: entry.wait };
    case 'marked':
      return { ...row, marked: entry.shown };
    case 'carried':
      return { ...row, wait: null };
  }
}

/** Only a row that is at rest, or being merged, keeps its place in the forge's merge queue. */
const withoutLapsedPlace = (row: RowRecord): RowRecord =>
  row.landing.held?.queued && row.phase.is !== 'delivered' && dueStep(row) !== 'land'
    ? withLanding(row, { held: null })
    : row;

/** The entries that change nothing that the row's wave acts on, and so leave the revision as it is. */
const ASIDES: readonly RowEntry['type'][] = [
  'refused',
  'noticed',
  'waiting',
  'marked',
  'carried',
  'consented',
  'recalled',
  'learnt',
];

/** The row after one more entry of its journal. Nothing else changes a row. */
export function transition(row: RowRecord, entry: Stamped<RowEntry>): RowRecord {
  const applied = withoutLapsedPlace(apply(row, entry));
  const pushed = applied.delivery?.head !== row.delivery?.head && applied.delivery?.head;
  // A yes to close a task is no yes to a change.
  const isReopened = nothingToDoOf(row) && !nothingToDoOf(applied);
  const next = {
    ...applied,
    offer: offerAfter(isReopened ? { ...applied, offer: null } : applied, entry.at),
    said: saidAfter(row, applied, entry),
    ...(applied.stopCount > row.stopCount && { stoppedAt: entry.at }),
    ...(pushed && { pushedAt: entry.at, observed: [...applied.observed, pushOf(pushed)] }),
  };
  return ASIDES.includes(entry.type) ? next : { ...next, revision: row.revision + 1, changedAt: entry.at };
}

export const recordOf = (id: string, entries: readonly Stamped<RowEntry>[]): RowRecord =>
  entries.reduce(transition, plannedRow(id));
