import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allowanceFor, countSpending, limitNotice, spentToday } from '../../../domain/series/watch/limits.js';
import { NEW_WATCH } from '../../../domain/series/watch/state.js';

const HOUR = 3_600_000;

const waveOf = (name, spent, { status = 'ready', budgetUsd = null, settled = false } = {}) => ({
  wave: { name },
  view: { status, budgetUsd, settled: settled ? { seen: {} } : null },
  rows: [{ spec: { id: 'A' }, record: { revision: 0, runs: [{ usage: { costUsd: spent } }] } }],
});

test('a cost counts once, for a day, and also after its wave has closed', () => {
  const open = ['w.1', 'w.2', 'w.3'].map((wave) => ({ wave, countedUsd: 0 }));
  const first = countSpending({ ...NEW_WATCH, open }, [waveOf('w.1', 2), waveOf('w.2', 1)], 100.9 * HOUR);
  const second = countSpending(first, [waveOf('w.1', 5, { status: 'closed' }), waveOf('w.2', 1)], 110 * HOUR);
  expect(second).toMatchObject({ open: [{ wave: 'w.2', countedUsd: 1 }], totalUsd: 6 });
  const at = (hour) => spentToday(countSpending(second, [waveOf('w.2', 1)], hour * HOUR));
  expect([at(124.8), at(125), at(134.9), at(135)]).toEqual([6, 3, 3, 0]);
});

test('no 24 hours hold more than the budget and one more run', () => {
  const steps = fc.array(fc.record({ minutes: fc.nat(600), cents: fc.integer({ min: 1, max: 300 }) }), {
    maxLength: 200,
    size: 'max',
  });
  fc.assert(
    fc.property(steps, (runs) => {
      let [watch, now, spent, budgetUsd] = [{ ...NEW_WATCH, open: [{ wave: 'w.1', countedUsd: 0 }] }, 0, 0, 10];
      const paid = [];
      for (const { minutes, cents } of runs) {
        now += minutes * 60_000;
        watch = countSpending(watch, [waveOf('w.1', spent)], now);
        budgetUsd = allowanceFor(waveOf('w.1', spent, { budgetUsd }), 10, spentToday(watch)) ?? budgetUsd;
        expect(allowanceFor(waveOf('w.1', spent, { budgetUsd }), 10, spentToday(watch))).toBeNull();
        if (spent >= budgetUsd - 1e-9) continue;
        expect(paid.filter(({ at }) => at > now - 24 * HOUR).reduce((sum, run) => sum + run.cents, 0)).toBeLessThan(
          1000,
        );
        paid.push({ at: now, cents });
        spent += cents / 100;
      }
      expect(Object.keys(watch.hours).length).toBeLessThanOrEqual(25);
    }),
    { seed: 17, numRuns: 100 },
  );
});

test('a wave at rest follows the budget in steps, but at once to its end and back', () => {
  const resting = (budgetUsd) => waveOf('w.1', 3, { budgetUsd, settled: true });
  expect(allowanceFor(resting(10), 10, 3.5)).toBeNull();
  expect(allowanceFor(resting(10), 10, 4)).toBe(9);
  expect(allowanceFor(resting(3.2), 10, 10)).toBeCloseTo(3);
  expect(allowanceFor(resting(3), 10, 9.9)).toBe(3.1);
});

test('each limit is told at most once a day', () => {
  const now = 1000 * HOUR;
  const watch = { ...NEW_WATCH, limit: 'review', waiting: 2, told: { budget: now } };
  expect(limitNotice('watch', watch, now)?.text).toContain('2 issues waiting');
  expect(limitNotice('watch', { ...watch, limit: 'budget' }, now + 23 * HOUR)).toBeNull();
  expect(limitNotice('watch', { ...watch, limit: 'budget' }, now + 24 * HOUR)?.text).toContain('--budget-usd');
});
