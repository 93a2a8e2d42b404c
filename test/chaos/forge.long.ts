// CI loses the responses alone, in the forges' conformance and in processes/forges.test.ts.

import { expect, test } from 'vitest';
import { ROWS } from './arena.js';
import type { Write } from './forge.js';
import { runWave } from './rounds.js';

const writes: Write[] = ['add a label', 'comment', 'open a PR', 'merge'];

test('a lost response and a kill after a label, a comment, a PR and a merge leave one of each', async () => {
  const scenario = { host: 'github', rows: { A: ROWS.A, D: ROWS.D } } as const;
  const { outcome, upset, diary } = await runWave(scenario, { failing: 'none', writes });
  const done = { open: false, labels: ['ready-for-agent'], comments: [] };
  expect(upset.sort()).toEqual([...writes, ...writes].sort());
  expect(outcome.forge, diary).toMatchObject({
    faults: [],
    issues: [done, done],
    pulls: [expect.stringMatching(/merged$/), expect.stringMatching(/merged$/)],
    writes: { comments: 2, pulls: 2, merges: 2 },
  });
  expect(outcome.commits.filter((subject) => subject.includes('#N'))).toHaveLength(2);
});
