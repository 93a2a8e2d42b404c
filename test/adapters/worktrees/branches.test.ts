import { expect, test } from 'vitest';
import { claimBranch } from '../../../adapters/worktrees/merge/branches.js';
import { createBench } from './bench.js';

test("a row whose blocker was the last to land starts at the default branch's tip, with no merge", async () => {
  const { workspace, anchor: tip } = await (await createBench()).row();
  const request = { job: { spec: { id: 'T2', title: 'Next' } }, start: tip, freshFrom: 'trunk' };
  const claim = await claimBranch(workspace, { ...request, bases: [{ row: 'T1', head: tip, edition: 0 }] });
  expect(claim.anchor).toBe(tip);
});
