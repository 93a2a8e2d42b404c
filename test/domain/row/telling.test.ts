import { describe, expect, test } from 'vitest';
import { guidanceOf } from '../../../domain/briefs/parts.js';
import { advisedAction } from '../../../domain/row/advice.js';
import { decided, judgeDecision } from '../../../domain/row/decisions.js';
import { positionOf } from '../../../domain/row/position.js';
import { stopOf } from '../../../domain/row/record.js';
import { route } from '../../../domain/row/routing.js';
import { nextStep } from '../../../domain/row/steps.js';
import { STOPS } from '../../../domain/row/stops.js';
import { tellingOf } from '../../../domain/row/telling.js';
import { recordOf } from '../../../domain/row/transition.js';
import { taskOf } from '../../../domain/task/compile-recipe.js';

const spec = { id: 'A', title: 'A', risk: 'mechanical', gate: null, files: [], checks: [], waitsOn: [] };
const agent = { executor: 'claude', model: null };
const usage = { inputTokens: 0, outputTokens: 0, costUsd: 0 };
const to = (step) => ({ type: 'routed', route: { to: step } });
const stop = (reason) => ({ type: 'routed', route: { to: 'stop', reason, question: 'Why?', findings: [] } });
const inspection = {
  head: 'h',
  changedCount: 1,
  changed: ['a'],
  conflictMarkers: [],
  forbidden: [],
  contested: [],
  outside: [],
};

const working = [
  { type: 'dispatched', branch: 'b', anchor: 'a', builtOn: [], host: 'here', agent, criteria: 1 },
  { type: 'run-started', key: '1', role: 'worker', agent, fallback: false },
];
const worked = [...working, { type: 'run-ended', end: 'result', cause: null, usage, conversation: null }];
const checking = [...worked, to('inspect'), { type: 'inspected', inspection, anchor: 'a' }, to('check')];
const reviewing = [...checking, { type: 'checked', checks: [] }, to('review')];
const delivered = [...reviewing, to('publish'), { type: 'published', pr: { url: 'u', number: 1, head: 'h' } }];

const rowAfter = (entries) =>
  recordOf(
    'A',
    entries.map((entry, at) => ({ ...entry, at })),
  );
function decide(entries, fields) {
  const decision = { stopId: stopOf(rowAfter(entries))?.id, ...fields };
  const refusal = judgeDecision(rowAfter(entries), taskOf(spec), decision);
  return { refusal, row: rowAfter([...entries, decided(rowAfter(entries), decision)]) };
}
const tell = (entries) => decide(entries, { action: 'tell', text: 'Use cents' });

describe('tell', () => {
  test('the same words again are refused while the row acts on them, and taken once it has come to rest', () => {
    const told = (entries) => [...entries, decided(rowAfter(entries), { action: 'tell', text: 'Use cents' })];
    for (const entries of [working, [...worked, stop('worker-question')], delivered].map(told)) {
      expect(tell(entries).refusal).toBe('Row A already has those words, and goes on with them.');
      expect(decide(entries, { action: 'tell', text: 'And round down' }).refusal).toBeNull();
    }
    expect(tell([...told([...worked, stop('worker-failed')]), stop('worker-failed')]).refusal).toBeNull();
  });

  test.each([
    ['has not started', [], 'keep', 'work', 1],
    ['has a Worker at work', working, 'interrupt', 'work', 1],
    ['is being checked', checking, 'send-back', 'check', 1],
    ['waits for its Reviewer', reviewing, 'send-back', 'review', 1],
    ['has a Reviewer at work', [...reviewing, { ...working[1], role: 'reviewer' }], 'send-back', 'review', 1],
    ["asks its Worker's question", [...worked, stop('worker-question')], 'answer', 'amend', 1],
    ["asks its Reviewer's question", [...reviewing, stop('reviewer-questions-blocking')], 'answer', 'review', 1],
    ['has failed', [...worked, stop('worker-failed')], 'rework', 'work', 2],
    ['has failed its checks twice', [...checking, stop('re-dispatch-cap-exhausted')], 'rework', 'work', 2],
    ['could not take a step', [...checking, stop('step-failed')], 'repeat', 'check', 1],
    ['could not begin', [stop('step-failed')], 'repeat', 'work', 1],
    ['could not be merged', [...delivered, stop('step-failed')], 'rework', 'work', 2],
    ['waits at a gate', [...reviewing, stop('public-api-approval-required')], 'rework', 'work', 2],
    ['is delivered', delivered, 'rework', 'work', 2],
    ['has failed CI', [...delivered, stop('ci-failed')], 'rework', 'work', 2],
    ['is taken', [...worked, stop('taken')], 'keep', undefined, 1],
  ])('a row that %s', (_, entries, telling, step, round) => {
    const { refusal, row } = tell(entries);
    expect([refusal, tellingOf(rowAfter(entries)), nextStep(row)?.name, row.round.number]).toEqual([
      null,
      telling,
      step,
      round,
    ]);
    expect(JSON.stringify(guidanceOf(row)).match(/Use cents/g)).toHaveLength(1);
  });

  test.each([
    ['is opening its PR', [...reviewing, to('publish')]],
    ['is landing', [...delivered, { type: 'turn-begun', step: 'land' }]],
    ['has landed', [...delivered, { type: 'landed', landed: { commit: 'c', squashed: false } }]],
    ['is parked', [...worked, { type: 'withdrawn', reason: 'Later' }]],
  ])('is refused by a row that %s', (_, entries) => {
    expect(tell(entries).refusal).toContain('"tell" does not apply');
  });

  test('does what its entry says, whatever the rule for the verb has become', () => {
    const entry = decided(rowAfter(delivered), { action: 'tell', text: 'Use cents' });
    expect(entry.telling).toBe('rework');
    expect(rowAfter([...delivered, { ...entry, telling: 'keep' }]).phase).toEqual({ is: 'delivered' });
  });

  test('during the checks sends the row back in the same round, whatever they find', () => {
    const position = positionOf(tell(checking).row, taskOf(spec));
    expect(route(position, { of: 'check', checks: [] })).toEqual({ to: 'work' });
  });
});

test.each(Object.keys(STOPS))('the command that is advised at %s is taken as it is, and lifts the stop', (reason) => {
  const entries = [...delivered.slice(0, /pr|ci-|landing|head/.test(reason) ? undefined : -2), stop(reason)];
  const action = advisedAction(stopOf(rowAfter(entries)));
  const { refusal, row } = decide(entries, { action, ...(action === 'tell' && { text: 'Use cents' }), done: true });
  expect([refusal, stopOf(row), Boolean(nextStep(row))]).toEqual([null, null, reason !== 'placeholder']);
  // Only new words make a Worker do otherwise.
  if (nextStep(row)?.name === 'work') expect(action).toBe('tell');
});

test.each([
  [[...checking, stop('re-dispatch-cap-exhausted')], { action: 'approve' }, '"approve" does not apply'],
  [[...reviewing, stop('protected-change')], { action: 'approve', head: 'older' }, 'has changed since you looked'],
  [delivered, { action: 'tell', text: '…' }, 'your own words'],
  [delivered, { action: 'take', done: true }, 'Nobody has taken'],
])('refusal %#', (entries, decision, refusal) => {
  expect(decide(entries, decision).refusal).toContain(refusal);
});

test.each(['revise', 're-review'])('a row that a person has taken refuses %s until they hand it back', (action) => {
  expect(decide(delivered, { action, text: 'Use cents' }).refusal).toBeNull();
  expect(decide([...delivered, stop('taken')], { action, text: 'Use cents' }).refusal).toContain(
    'Possible now: take, park, abandon or tell.',
  );
});
