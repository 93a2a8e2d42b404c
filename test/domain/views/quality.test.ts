import { expect, test } from 'vitest';
import { differencesOf } from '../../../domain/views/trace/differences.js';
import { gatesOf } from '../../../domain/views/trace/gates.js';
import { qualityOf } from '../../../domain/views/trace/quality.js';
import { draftWave } from '../../../domain/wave/view.js';
import { checked, inspected, PaperRow, reported, reviewed } from '../../support/rows.js';

const spineOf = (...rows: PaperRow[]) => ({ rows, plan: { gates: [] }, view: { ...draftWave(), status: 'ready' } });
const delivered = () => new PaperRow().take(reported(), inspected(), checked(), reviewed()).publish();

test('a verdict that flips on the same commit is a reversal, and only a met criterion with evidence is proof', () => {
  const criteria = [
    { number: 1, met: 'met', evidence: 'The test passes.' },
    { number: 2, met: 'met', evidence: ' ' },
  ];
  const changes = reviewed({ verdict: 'changes-requested' });
  const flipped = new PaperRow().take(reported(), inspected(), checked('flaky'), changes, reported(), inspected());
  const mended = new PaperRow().take(
    reported(),
    inspected(),
    checked(),
    changes,
    reported(),
    inspected({ head: 'h2' }),
  );
  flipped.take(checked(), reviewed({ criteria }));
  mended.take(checked(), reviewed());
  expect(qualityOf(spineOf(flipped, mended))).toMatchObject({
    reviewerReversals: 1,
    proofCompleteness: 0.25,
    flakyChecks: 1,
    firstPassApprovalRate: 0,
    fallbackRate: null,
    finalRecommendation: 'in-progress',
  });
});

test('one failed gate fails the wave, unless its row is parked', () => {
  const red = new PaperRow().take(reported(), inspected(), checked('failed'));
  expect(gatesOf(spineOf(delivered(), red))).toMatchObject({
    result: 'failed',
    rows: [{}, { gates: { ownership: 'passed', checks: 'failed', review: 'open' } }],
  });
  red.write({ type: 'withdrawn', reason: 'Later.' });
  red.write({ type: 'retired', saved: null });
  expect(gatesOf(spineOf(delivered(), red)).result).toBe('passed');
  expect(qualityOf(spineOf(delivered(), red)).finalRecommendation).toBe('ready-to-land');
  expect(gatesOf(spineOf(red)).result).toBe('open');
});

test('a figure that a newer Wave adds is no difference, but a lost figure or another row is', () => {
  expect(differencesOf({ a: 1, b: null, rows: ['A'] }, { a: 1, newer: 2, rows: ['A', 'B'] })).toEqual([
    'b was null, and is now absent.',
    'rows.1 was absent, and is now "B".',
  ]);
});
