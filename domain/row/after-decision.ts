import type { RoleName } from '../agents/results.js';
import { dateOf } from '../base/text.js';
import { approved } from './approvals.js';
import { disclose, settleDisclosures } from './disclosures.js';
import type { EntryOf, Telling } from './entries.js';
import type { Amendment } from './ledger.js';
import {
  beginAdaptation,
  beginEnding,
  currentStep,
  enter,
  goOn,
  goTo,
  nextRound,
  rest,
  withCheckout,
  withLanding,
} from './moves.js';
import { type RowRecord, stopOf } from './record.js';
import { isReviewStep } from './routes.js';
import type { Decision } from './signals.js';
import type { Stop } from './stops.js';

type DecisionOf<Action> = Extract<Decision, { action: Action }>;

function afterAnswer(row: RowRecord, stop: Stop, decision: DecisionOf<'answer'>, at: number): RowRecord {
  const [{ question }, { text: answer, criterion, rewrite }] = [stop, decision];
  const role = stop.reason === 'reviewer-questions-blocking' ? 'reviewer' : 'worker';
  let next: RowRecord = { ...row, answers: [...row.answers, { role, question, answer }] };
  if (role === 'reviewer')
    next = disclose(disclose(next, 'reviewer', [`Question: ${question}`]), 'coordinator', [`Answer: ${answer}`]);
  if (role === 'reviewer' && !rewrite) return goOn(next);
  const amendment: Amendment = {
    date: dateOf(at),
    answer: role === 'worker' ? { question, answer } : null,
    rewrite: criterion && rewrite ? { criterion, text: rewrite } : null,
    resumeAt: role === 'worker' ? 'work' : 'review',
  };
  return { ...goTo(next, 'amend'), amendments: [...row.amendments, amendment] };
}

function retried(row: RowRecord, stop: Stop, reason: string | undefined): RowRecord {
  const findings = [...row.round.findings, `The operator asked for another run${reason ? `: ${reason}` : '.'}`];
  const step = currentStep(row);
  switch (stop.reason) {
    case 'step-failed':
    case 'reviewer-failed':
      // A retry repeats the step that failed. A landing or a restack waits for the merge queue to ask again.
      return step === 'land' || step === 'restack' ? rest(row) : goOn(row);
    case 'submodule-changed':
      // A retry has nothing to tell the Worker, so only the inspection is repeated.
      return goTo(row, 'inspect');
    case 'pr-closed':
    case 'pr-retargeted':
      return goTo(row, 'publish');
    case 'blocker-changed':
      return nextRound(row, 'rebuild', []);
    case 'landing-failed':
      return beginAdaptation(row, findings, row.round.fit);
    default:
      return row.checkout ? nextRound(row, 'work', findings) : goOn(row);
  }
}

/** Takes the configuration and the checks that came with a decision. */
function withOverrides(row: RowRecord, { config, checks }: DecisionOf<'retry' | 'tell'>, at: number): RowRecord {
  const given = { ...(checks && { checks }), ...(config && { config: { value: config, at } }) };
  return { ...row, overrides: { ...row.overrides, ...given } };
}

function afterRetry(row: RowRecord, decision: DecisionOf<'retry'>, at: number): RowRecord {
  const stop = stopOf(row);
  const next = stop ? retried(row, stop, decision.reason) : { ...row, leavingHost: true };
  const role = isReviewStep(currentStep(next)) ? 'reviewer' : 'worker';
  return withExecutor(withOverrides(next, decision, at), role, stop ? decision.executor : undefined);
}

function withExecutor(row: RowRecord, role: RoleName, executor: string | undefined): RowRecord {
  const { overrides } = row;
  return executor
    ? { ...row, overrides: { ...overrides, executors: { ...overrides.executors, [role]: executor } } }
    : row;
}

function told(row: RowRecord, decision: DecisionOf<'tell'>, telling: Telling | undefined, at: number): RowRecord {
  const { text, config, checks } = decision;
  const stop = stopOf(row);
  switch (telling) {
    case 'answer':
      return stop ? afterAnswer(row, stop, { action: 'answer', text }, at) : row;
    case 'retry':
      return afterRetry(row, { action: 'retry', reason: text, config, checks }, at);
    case 'repeat':
      return { ...told(row, decision, 'retry', at), unheard: true };
    case 'rework': {
      // At a stop for approval, the earlier round's findings have been mended, so they are not repeated.
      const unmended = stop && stop.options[0] !== 'approve' ? row.round.findings : [];
      const findings = [...unmended, `The operator says: ${text}`];
      return nextRound(withOverrides(row, decision, at), 'work', findings, row.delivery ? 'change' : undefined);
    }
    default:
      return { ...row, unheard: true };
  }
}

/** A person's work stands in for a Worker's report, which tells the Reviewer and the PR whose work it is. */
function handedBack(row: RowRecord, { by, reason }: DecisionOf<'take'>): RowRecord {
  const summary = [`${by ?? 'A person'} took this row over, and worked on it by hand.`, reason]
    .filter(Boolean)
    .join(' ');
  const report = {
    outcome: 'done' as const,
    summary,
    judgmentCalls: [],
    reviewerFocusItems: [],
    questions: [],
    answers: [{ point: 0, text: summary }],
  };
  const next = nextRound(row, 'inspect', [], row.delivery ? 'change' : undefined);
  const reports = [...row.reports, { iteration: next.round.number, report }];
  // If the person has changed nothing, the row's claim is checked again.
  return withCheckout({ ...next, reports, claim: row.claim }, { checks: null });
}

function carryOut(
  row: RowRecord,
  decision: Exclude<Decision, { action: 'disclose' | 'dispose' | 'propose' | 'tell' }>,
  at: number,
): RowRecord {
  const stop = stopOf(row);
  switch (decision.action) {
    case 'approve':
      return approved(row, stop, { by: decision.by ?? null, at });
    case 'take':
      return decision.done ? handedBack(row, decision) : { ...row, taking: stop?.reason !== 'taken' };
    case 'answer':
      return stop ? afterAnswer(row, stop, decision, at) : row;
    case 'rule': {
      const round = { ...row.round, number: row.round.number + 1 };
      return withCheckout({ ...goTo(row, 'inspect'), round }, { checks: null });
    }
    case 'retry':
      return afterRetry(row, decision, at);
    case 'revise': {
      const findings = [...(stop ? row.round.findings : []), `The operator asks for a revision: ${decision.text}`];
      return nextRound(row, 'work', findings, 'change');
    }
    case 're-review': {
      const again = enter(row, { is: 'due', step: 'inspect', anchor: decision.anchor }, 'reviewing');
      return withExecutor(withLanding(again, { held: null }), 'reviewer', decision.executor);
    }
    case 'release':
      // At a request for changes, `release` means that the PR is to stay as it is.
      return stop ? rest(row) : { ...row, released: true };
    case 'park':
    case 'abandon':
      return beginEnding(row, decision.action === 'park' ? 'parked' : 'abandoned', decision.reason ?? null);
  }
}

/** Where a row goes after a decision that `judgeDecision` has allowed. */
export function afterDecision(before: RowRecord, { decision, telling, revises, at }: EntryOf<'decided'>): RowRecord {
  const row = { ...before, receipts: [...before.receipts, { requestId: decision.requestId, refusal: null }] };
  if (decision.action === 'disclose') return disclose(row, 'coordinator', [decision.text]);
  if (decision.action === 'propose')
    return { ...row, proposed: { stopId: stopOf(row)?.id ?? '', by: decision.by ?? 'Someone', text: decision.text } };
  if (decision.action === 'dispose') return settleDisclosures(row, decision.refs, decision.disposition);
  const { action, by = null, via } = decision;
  const text = 'text' in decision ? decision.text : (decision.reason ?? null);
  const ruling = { action, iteration: row.round.number, stop: stopOf(row), text, by, at, ...(via && { via }) };
  const ruled = {
    ...row,
    round: { ...row.round, ...(revises && { isRevision: revises }) },
    rulings: [...row.rulings, ruling],
  };
  return decision.action === 'tell' ? told(ruled, decision, telling, at) : carryOut(ruled, decision, at);
}
