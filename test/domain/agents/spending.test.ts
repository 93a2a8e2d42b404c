import { expect, test } from 'vitest';
import { addedBy, countedAfter, NOTHING_COUNTED, usageOf } from '../../../domain/agents/spending.js';
import { spendingOf } from '../../../domain/views/status.js';
import { moneyIfAny } from '../../../domain/views/wording.js';

const meter = (input, costUsd = input) => ({ input, cached: 0, output: input / 10, costUsd });

function usageAfter(starts) {
  let counted = NOTHING_COUNTED;
  const spent = starts.map((start) => {
    const added = addedBy(counted, start);
    counted = countedAfter(counted, start, added);
    return added;
  });
  return usageOf(spent);
}

const finished = { own: meter(10), total: meter(10) };
const cutOff = { own: meter(20) };

test.each([
  ['a running total', [finished, { own: meter(30), total: meter(40) }], 40],
  ['a total that began again', [finished, { own: meter(30), total: meter(30) }], 40],
  ['a killed start that the total leaves out', [finished, cutOff, { own: meter(30), total: meter(40) }], 60],
  ['an ended start that the total takes in', [finished, cutOff, { own: meter(30), total: meter(60) }], 60],
  ['totals alone', [10, 40].map((input) => ({ own: meter(0), total: meter(input) })), 40],
])('counts %s once', (_, starts, tokens) => {
  expect(usageAfter(starts)).toEqual({ inputTokens: tokens, outputTokens: tokens / 10, costUsd: tokens });
});

test.each([
  ['tokens with no price', [{ own: meter(20, null) }], '22 tokens, cost unknown'],
  ['an agent that reports nothing', [{ own: meter(0, null) }], 'cost unknown'],
  [
    'a run of which one start has no price',
    [finished, { own: meter(20, null) }],
    '$10.00 and an unknown rest (33 tokens)',
  ],
])('shows %s as unknown, not as free', (_, starts, shown) => {
  expect(moneyIfAny(spendingOf([{ usage: usageAfter(starts) }]))).toBe(shown);
});
