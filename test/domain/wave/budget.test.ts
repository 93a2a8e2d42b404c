import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sum } from '../../../domain/base/numbers.js';
import { shareUsd } from '../../../domain/wave/budget.js';

test('in any order of events, a budget is overrun by at most a reply for each slot, and none of it is left idle', () => {
  const events = fc.array(fc.record({ row: fc.nat(5), used: fc.double({ min: 0, max: 1, noNaN: true }) }), {
    minLength: 30,
  });
  const [budget, reply] = [10, 0.2];
  const property = fc.property(fc.integer({ min: 1, max: 6 }), events, (parallel, endings) => {
    const rows = Array.from({ length: 6 }, () => ({ phase: 'due', agentRuns: false, costUsd: 0, ceilingUsd: 0 }));
    const inPhase = (phase) => rows.filter((row) => row.phase === phase);
    for (const { row, used } of endings) {
      const share = shareUsd(budget, rows, parallel);
      for (const due of inPhase('due').slice(0, share > 0 ? parallel - inPhase('working').length : 0))
        Object.assign(due, { phase: 'working', ceilingUsd: due.costUsd + share });
      const working = inPhase('working');
      if (working.length === 0) {
        expect(sum(rows.map(({ costUsd }) => costUsd))).toBeGreaterThan(budget - 1e-6);
        return;
      }
      const worst = rows.map(({ phase, costUsd, ceilingUsd }) => (phase === 'working' ? ceilingUsd + reply : costUsd));
      expect(sum(worst)).toBeLessThan(budget + parallel * reply + 1e-6);

      const ending = working[row % working.length];
      const costUsd = ending.costUsd + used * (ending.ceilingUsd + reply - ending.costUsd);
      Object.assign(ending, { phase: 'due', costUsd, ceilingUsd: 0 });
    }
  });
  fc.assert(property, { seed: 21 });
});
