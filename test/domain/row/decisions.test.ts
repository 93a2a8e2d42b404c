import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Decision } from '../../../domain/row/signals.js';
import { updateOf } from '../../../domain/wave/row-update.js';
import { sourceMarkOf } from '../../../domain/wave/source-mark.js';
import { checked, inspected, PaperRow, QUESTIONS, reported, reviewed, specOf } from '../../support/rows.js';

const toReview = (row = new PaperRow()) => row.take(reported(), inspected(), checked());
const changes = reviewed({ verdict: 'changes-requested' });
const noVerdict = { of: 'review', end: { kind: 'failed', cause: '' } } as const;

const changesApi = () => toReview(new PaperRow(specOf({ risk: 'public-API-change' }))).take(reviewed());

const AT = {
  planned: () => new PaperRow(),
  held: () => new PaperRow(specOf({ gate: { on: 'human', act: 'sign' } })),
  working: () => new PaperRow().take(reported()),
  question: () => new PaperRow().take(reported({ outcome: 'needs-context', questions: QUESTIONS })),
  failed: () => new PaperRow().take(reported({ outcome: 'blocked' })),
  stalled: () => new PaperRow().take({ of: 'work', end: { kind: 'stalled', cause: '' } }),
  conflict: () => new PaperRow().take(reported(), inspected({ contested: [{ file: 'b', owner: 'W2' }] })),
  cap: () => toReview(toReview().take(changes)).take(changes),
  approval: () => changesApi().take({ of: 'no-drafts' }),
  draft: () => changesApi().publish(),
  reviewerQuestion: () => toReview().take(reviewed({ verdict: 'questions-blocking', questions: QUESTIONS })),
  reviewerFailed: () => toReview().take(noVerdict, noVerdict),
  pushRefused: () => toReview().take(reviewed(), { of: 'engine', cause: 'refused' }),
  delivered: () => toReview().take(reviewed()).publish(),
};
/** Every verb of the signal, so that a new one cannot be left out of the table. */
const ACTIONS = Decision.options.flatMap(({ shape }) => shape.action.options ?? [shape.action.value]);
/** Any row takes these, and they move none. */
const REMARKS = ['disclose', 'dispose'];

describe('the decision table', () => {
  test.each([
    ['planned', 'tell park abandon'],
    ['held', 'approve release tell park abandon'],
    ['working', 'tell take park abandon'],
    ['question', 'answer propose tell take park abandon'],
    ['failed', 'retry tell take park abandon'],
    ['stalled', 'retry tell take park abandon'],
    ['conflict', 'retry re-review tell take park abandon'],
    ['cap', 'rule retry re-review tell take park abandon'],
    ['approval', 'approve re-review tell take park abandon'],
    ['reviewerQuestion', 'answer propose re-review tell take park abandon'],
    ['reviewerFailed', 'retry re-review tell take park abandon'],
    ['pushRefused', 'retry re-review tell take park abandon'],
    ['draft', 'approve re-review revise tell take park abandon'],
    ['delivered', 're-review revise tell take park abandon'],
  ])('%s takes exactly: %s', (where, taken) => {
    const allowed = ACTIONS.filter((action) => AT[where]().decide({ action, refs: [] }) === null);
    expect(allowed.toSorted()).toEqual([...taken.split(' '), ...REMARKS].sort());
  });

  test.each([
    ['approval', { action: 'approve' }, 'publish', 1],
    ['question', { action: 'answer' }, 'amend', 1],
    ['reviewerQuestion', { action: 'answer' }, 'review', 1],
    ['reviewerQuestion', { action: 'answer', criterion: 2, rewrite: 'new' }, 'amend', 1],
    ['cap', { action: 'rule' }, 'inspect', 3],
    ['cap', { action: 'retry' }, 'work', 3],
    ['failed', { action: 'retry' }, 'work', 2],
    ['reviewerFailed', { action: 'retry' }, 'review', 1],
    ['pushRefused', { action: 'retry' }, 'publish', 1],
    ['delivered', { action: 're-review' }, 'inspect', 1],
    ['held', { action: 'release' }, 'work', 1],
  ])('%s, then %j, goes to %s in iteration %i', (where, decision, step, iteration) => {
    const row = AT[where]();
    row.decide(decision);
    expect([row.step, row.record.round.number]).toEqual([step, iteration]);
  });

  test('a ruling runs the checks again, and changes requested returns to the same stop', () => {
    const row = AT.cap();
    row.decide({ action: 'rule' });
    expect(row.take(inspected()).step).toBe('check');
    expect(row.take(checked(), changes).stop).toMatchObject({ id: 'W1.2', reason: 're-dispatch-cap-exhausted' });
  });

  test('re-review skips the checks only on a head that has passed them', () => {
    const steps = ['h', 'moved'].map((head) => {
      const row = AT.delivered();
      row.decide({ action: 're-review' });
      return row.take(inspected({ head })).step;
    });
    expect(steps).toEqual(['review', 'check']);
  });

  test('a retry buys one Reviewer run, not two', () => {
    const row = AT.reviewerFailed();
    row.decide({ action: 'retry' });
    expect(row.take(noVerdict).stop?.reason).toBe('reviewer-failed');
  });

  test('park releases the claim and the flag; abandon keeps both; both pass through failed', () => {
    const [parked, abandoned] = (['park', 'abandon'] as const).map((action) => {
      const row = AT.failed();
      row.decide({ action });
      expect(row.record.state).toBe('failed');
      row.write({ type: 'retired', saved: null });
      expect(row.decide({ action: 'retry' })).toContain('No decision is possible now');
      return [row.record.state, sourceMarkOf('w', row.record)];
    });
    expect(parked).toEqual(['parked', { wave: 'w', rung: null, flag: null }]);
    expect(abandoned).toMatchObject(['abandoned', { rung: 'in-flight', flag: { kind: 'terminal-failure' } }]);
  });

  test.each([
    ['cap', { action: 'approve' }, 'Possible now: rule, retry, park, abandon, re-review, tell or take'],
    ['cap', { action: 'rule', reason: 'ok' }, 'three words'],
    ['cap', { action: 'rule', reason: 'ok, ok, OK' }, 'three words'],
    ['approval', { action: 'abandon', reason: undefined }, 'needs a reason'],
    ['approval', { action: 'approve', stopId: undefined }, '"stopId": "W1.1"'],
    ['approval', { action: 'approve', stopId: 'W1.7' }, 'no longer asks that'],
    ['reviewerQuestion', { action: 'answer', criterion: 1 }, 'go together'],
    ['reviewerQuestion', { action: 'answer', criterion: 3, rewrite: 'x' }, 'has 2 criteria'],
  ])('%s refuses %j', (where, decision, words) => {
    expect(AT[where]().decide(decision)).toContain(words);
  });

  test('the second of two operators is told who won', () => {
    const row = AT.approval();
    row.decide({ action: 'approve', by: 'first' });
    expect(row.decide({ action: 'park', stopId: 'W1.1' })).toContain('already been approved by first');
  });
});

test('no sequence of results and decisions gives a third Worker run, or a PR that can land, without the decision that allows it', () => {
  const end = (of, kind) => ({ of, end: { kind, cause: '' } });
  const engine = { of: 'engine', cause: '' };
  // Success is repeated, so that most sequences get far.
  const results = {
    work: () => [
      ...Array(6).fill(reported()),
      reported({ outcome: 'blocked' }),
      reported({ outcome: 'needs-context' }),
      reported({ outcome: 'needs-context', questions: QUESTIONS }),
      end('work', 'failed'),
      end('work', 'stalled'),
      engine,
    ],
    inspect: (head) => [
      ...Array(6).fill(inspected({ head })),
      inspected({ head: 'a', changedCount: 0 }),
      inspected({ head, forbidden: ['f'] }),
      inspected({ head, contested: [{ file: 'f', owner: 'W2' }] }),
      engine,
    ],
    check: () => [checked(), checked(), checked('flaky'), checked('failed'), engine],
    review: () => [
      reviewed(),
      reviewed(),
      changes,
      reviewed({ verdict: 'questions-blocking' }),
      reviewed({ findings: [{ severity: 'blocking', file: null, text: '' }] }),
      noVerdict,
      engine,
    ],
  };
  const seen = { pullRequests: 0, thirdRuns: 0 };
  const moves = fc.array(
    fc.tuple(
      fc.nat(1000),
      fc.option(fc.constantFrom('approve', 'answer', 'rule', 'retry', 're-review', 'release'), { freq: 3 }),
    ),
    {
      minLength: 40,
      maxLength: 120,
    },
  );

  const property = fc.property(fc.boolean(), moves, (isPublic, sequence) => {
    const row = new PaperRow(specOf({ risk: isPublic ? 'public-API-change' : 'mechanical' }));
    let [workerRuns, allowed] = [0, 2];
    const passed = { check: '', review: '', operator: '' };
    for (const [pick, action] of sequence) {
      const head = `head${workerRuns}`;
      const { stop } = row;
      if (action && row.decide({ action }) === null) {
        if (action === 'retry' && stop?.reason !== 'reviewer-failed' && stop?.reason !== 'step-failed') allowed += 1;
        if (action === 'answer' && stop?.reason === 'worker-question') allowed += 1;
        if (action === 'approve') passed.operator = head;
      }
      const { step } = row;
      if (step === 'amend') row.write({ type: 'amended' });
      else if (step === 'publish') {
        expect([row.record.checkout.head, passed.check, passed.review]).toEqual([head, head, head]);
        seen.pullRequests += 1;
        const mayLand = row.publish().stop === null;
        expect(mayLand).toBe(!isPublic || passed.operator === head);
      } else if (step) {
        const options = results[step](head);
        const result = options[pick % options.length];
        if (result.of === 'work' && ++workerRuns === 3) seen.thirdRuns += 1;
        if (result.of === 'check') passed.check = result.checks[0].result === 'failed' ? '' : head;
        if (result.of === 'review')
          passed.review = result.end.result?.verdict === 'approve' && !result.end.result.findings.length ? head : '';
        row.take(result);
        expect(workerRuns).toBeLessThanOrEqual(allowed);
      }
    }
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
  expect(Math.min(seen.pullRequests, seen.thirdRuns)).toBeGreaterThan(50);
});

test("a question that comes before the review does not quote an earlier commit's verdict", () => {
  const row = new PaperRow().take(reported(), inspected({ head: 'one' }), checked(), reviewed({ summary: 'Good.' }));
  row.publish().decide({ action: 'revise' });
  const unusual = inspected({ head: 'two', misfits: [{ key: 'big', text: 'It is huge.' }] });
  row.take(reported({ answers: [{ point: 1, text: 'Done.' }] }), unusual);
  expect(row.stop?.reason).toBe('unusual-file');
  expect(updateOf(row.record).review).toMatch(/^Changed: /);
});
