import type { RoleName } from '../agents/results.js';
import type { Decision } from '../signals.js';
import { dateOf } from '../text.js';
import { disclose, settleDisclosures } from './disclosures.js';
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
import type { RowRecord } from './record.js';
import { stopOf } from './record.js';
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
  const findings = [...row.round.findings, `The operator asked for another run: ${reason}`];
  const step = currentStep(row);
  switch (stop.reason) {
    case 'step-failed':
    case 'reviewer-failed':
      // These repeat the step that they stopped at. A landing or a restack waits for a new turn.
      return step === 'land' || step === 'restack' ? rest(row) : goOn(row);
    case 'submodule-changed':
      // With no word for the Worker, only the look at the submodule is repeated.
      return goTo(row, 'inspect');
    case 'pr-closed':
      return goTo(row, 'publish');
    case 'blocker-changed':
      return nextRound(row, 'rebuild', []);
    case 'landing-failed':
      return beginAdaptation(row, findings, row.round.fit);
    default:
      return row.checkout ? nextRound(row, 'work', findings) : goOn(row);
  }
}

function afterRetry(row: RowRecord, { reason, executor, config, checks }: DecisionOf<'retry'>, at: number): RowRecord {
  const stop = stopOf(row);
  const next = stop ? retried(row, stop, reason) : { ...row, leavingHost: true };
  const step = currentStep(next);
  const role = step === 'review' || step === 'test-reviewer' ? 'reviewer' : 'worker';
  const overrides = { ...row.overrides, ...(checks && { checks }), ...(config && { config: { value: config, at } }) };
  return withExecutor({ ...next, overrides }, role, stop ? executor : undefined);
}

function withExecutor(row: RowRecord, role: RoleName, executor: string | undefined): RowRecord {
  const { overrides } = row;
  return executor
    ? { ...row, overrides: { ...overrides, executors: { ...overrides.executors, [role]: executor } } }
    : row;
}

function carryOut(
  row: RowRecord,
  decision: Exclude<Decision, { action: 'disclose' | 'dispose' }>,
  at: number,
): RowRecord {
  const stop = stopOf(row);
  switch (decision.action) {
    case 'approve':
      if (stop?.reason === 'unusual-file') {
        const keys = row.checkout?.inspection?.misfits?.map(({ key }) => key) ?? [];
        return { ...goTo(row, 'inspect'), admitted: [...row.admitted, ...keys] };
      }
      return { ...goTo(row, 'publish', 'approved'), approvedHead: row.checkout?.head ?? null };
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
      return withLanding(nextRound(row, 'work', findings, 'change'), { asked: false });
    }
    case 're-review': {
      const again = enter(row, { is: 'due', step: 'inspect', anchor: decision.anchor }, 'reviewing');
      return withExecutor(withLanding(again, { asked: false, held: null }), 'reviewer', decision.executor);
    }
    case 'release':
      return { ...row, released: true };
    case 'park':
    case 'abandon':
      return beginEnding(row, decision.action === 'park' ? 'parked' : 'abandoned', decision.reason ?? null);
  }
}

/** Where a row goes after a decision that `judgeDecision` has allowed. */
export function afterDecision(before: RowRecord, decision: Decision, at: number): RowRecord {
  const row = { ...before, receipts: [...before.receipts, { requestId: decision.requestId, refusal: null }] };
  if (decision.action === 'disclose') return disclose(row, 'coordinator', [decision.text]);
  if (decision.action === 'dispose') return settleDisclosures(row, decision.refs, decision.disposition);
  const { action, by = null } = decision;
  const text = 'text' in decision ? decision.text : (decision.reason ?? null);
  const ruling = { action, iteration: row.round.number, stop: stopOf(row), text, by, at };
  return carryOut({ ...row, rulings: [...row.rulings, ruling] }, decision, at);
}
