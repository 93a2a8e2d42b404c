import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { StepResult } from '../../../domain/row/routes.js';
import { route } from '../../../domain/row/routing.js';
import { checked, inspected, QUESTIONS, reported, reviewed } from '../../support/rows.js';

const { cases } = JSON.parse(readFileSync(new URL('fixtures/routing.json', import.meta.url), 'utf8'));

function outcome(result: StepResult, { risk = 'isolated-refactor', ...position } = {}) {
  const start = {
    iteration: 1,
    gatedBeforeDelivery: risk === 'public-API-change',
    reviewerFailures: 0,
    needsChecks: true,
    protectedChanges: [],
    admitted: [],
    optionalSteps: [],
    needsReview: true,
    apiApproved: false,
  } as const;
  const next = route({ ...start, ...position }, result);
  return next.to === 'stop' ? `stop:${next.reason}` : next.to;
}

test("agrees with all 96 of flotilla's answers", () => {
  const names = { publish: 'approved', 're-dispatch': 're-dispatched' };
  const ours = cases.map((given) => {
    const afterWorker = outcome(reported({ outcome: given.outcome }), given);
    const last = afterWorker === 'inspect' ? outcome(reviewed({ verdict: given.verdict }), given) : afterWorker;
    return { ...given, result: names[last] ?? last };
  });
  expect(ours).toHaveLength(96);
  expect(ours).toEqual(cases);
});

describe('the routing table', () => {
  const CAP = 'stop:re-dispatch-cap-exhausted';
  const ended = (of, kind) => ({ of, end: { kind, cause: 'why' } });
  const graded = (met) => reviewed({ criteria: [{ number: 1, met, evidence: '' }] });
  const found = (severity) => reviewed({ findings: [{ severity, file: null, text: 'x' }] });

  test.each([
    ['done', reported(), 'inspect', 'inspect'],
    ['done with concerns', reported({ outcome: 'done-with-concerns' }), 'inspect', 'inspect'],
    [
      'a question',
      reported({ outcome: 'needs-context', questions: QUESTIONS }),
      'stop:worker-question',
      'stop:worker-question',
    ],
    ['no question', reported({ outcome: 'needs-context' }), 're-dispatch', CAP],
    [
      'a blank question',
      reported({ outcome: 'needs-context', questions: [{ question: ' ', options: [] }] }),
      're-dispatch',
      CAP,
    ],
    ['blocked', reported({ outcome: 'blocked' }), 'stop:worker-failed', 'stop:worker-failed'],
    ['a crash or no report', ended('work', 'failed'), 're-dispatch', 'stop:worker-failed'],
    ['no change', inspected({ changedCount: 0 }), 're-dispatch', 'stop:worker-failed'],
    ['a stall', ended('work', 'stalled'), 'stop:worker-stalled', 'stop:worker-stalled'],
    [
      "another row's file",
      inspected({ contested: [{ file: 'b', owner: 'W2' }] }),
      'stop:same-file-conflict',
      'stop:same-file-conflict',
    ],
    ["nobody's file", inspected({ outside: ['c'] }), 'check', 'check'],
    ['a failed check', checked('failed'), 're-dispatch', CAP],
    ['a flaky check', checked('flaky'), 'review', 'review'],
    ['conflict markers', inspected({ conflictMarkers: ['a'] }), 're-dispatch', CAP],
    ['a forbidden file', inspected({ forbidden: ['a'] }), 're-dispatch', CAP],
    ['an approval', reviewed(), 'publish', 'publish'],
    ['changes requested', reviewed({ verdict: 'changes-requested' }), 're-dispatch', CAP],
    ['an approval with a criterion not met', graded('not-met'), 're-dispatch', CAP],
    ['an approval with a partial criterion', graded('partial'), 'publish', 'publish'],
    ['an approval with a blocking finding', found('blocking'), 're-dispatch', CAP],
    ['an approval with advice', found('advisory'), 'publish', 'publish'],
    [
      "the Reviewer's questions",
      reviewed({ verdict: 'questions-blocking' }),
      'stop:reviewer-questions-blocking',
      'stop:reviewer-questions-blocking',
    ],
    ['no verdict, once', ended('review', 'failed'), 'review', 'review'],
    [
      'a forge with no drafts',
      { of: 'no-drafts' },
      'stop:public-api-approval-required',
      'stop:public-api-approval-required',
    ],
    ['a refused login', ended('work', 'unavailable'), 'stop:step-failed', 'stop:step-failed'],
    ['a failed engine step', { of: 'engine', cause: 'why' }, 'stop:step-failed', 'stop:step-failed'],
  ])('%s', (_, result, first, later) => {
    expect([1, 2, 3].map((iteration) => outcome(result, { iteration }))).toEqual([first, later, later]);
  });

  test.each([1, 2])('no verdict twice, and a public API that is handed in, both stop in iteration %i', (iteration) => {
    expect(outcome(ended('review', 'failed'), { iteration, reviewerFailures: 1 })).toBe('stop:reviewer-failed');
    expect(outcome(reviewed(), { iteration, risk: 'public-API-change' })).toBe('stop:public-api-approval-required');
  });
});
