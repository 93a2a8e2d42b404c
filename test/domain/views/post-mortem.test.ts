import { expect, test } from 'vitest';
import { recordOf } from '../../../domain/row/transition.js';
import { postMortem } from '../../../domain/views/post-mortem.js';

/** A row with one run, as its journal folds. */
function ran(endedAt: number, costUsd: number | null) {
  const agent = { executor: 'custom', model: null };
  const usage = { inputTokens: 10, outputTokens: 10, costUsd };
  const record = recordOf('A', [
    { v: 1, at: endedAt - 1000, type: 'run-started', key: 'k', role: 'worker', agent, fallback: false },
    { v: 1, at: endedAt, type: 'run-ended', end: 'result', cause: null, usage, conversation: null },
  ]);
  return { record };
}

const textOf = (...waves) =>
  postMortem(
    { name: 'r', session: 2 },
    [],
    waves.map((rows) => ({ rows })),
    10_000,
    undefined,
  )['war-rooms/r/lessons/session-2-postmortem.md'];

test("the duration runs from the room's start to the last run's end, and the cost is that of every wave", () => {
  const text = textOf([ran(20_000, 0.5)], [ran(105_400, 1.25), ran(60_000, 2)]);
  expect(text).toContain('| Duration | 95 s |');
  expect(text).toContain('| Cost | $3.75 |');
});

test('a run with no price is not counted as free', () => {
  expect(textOf([ran(20_000, 0.5), ran(30_000, null)])).toContain('| Cost | $0.50 and an unknown rest |');
});
