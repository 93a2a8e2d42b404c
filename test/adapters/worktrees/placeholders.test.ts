import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { rebuild } from '../../../activities/delivery/rebase.js';
import { pushChecked } from '../../../adapters/worktrees/check/pre-push.js';
import { openRemote } from '../../../adapters/worktrees/place/remote.js';
import { createBench } from './bench.js';

test('a placeholder is known in a row built on it, also after a rebuild, and no push takes it', async () => {
  const bench = await createBench();
  await bench.sh('git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q origin');
  const config = { host: { kind: 'git' } };
  const first = await bench.row({ config, byPlaceholder: true });
  const { head, placeholder } = await first.work('echo >> README');
  const job = { ref: first.workspace.ref, spec: { id: 'R1', title: 'Do it', files: [] } };
  const request = { job, branch: first.branch, anchor: first.anchor, head, base: 'trunk', pr: null, key: '1' };
  const rebuilt = await rebuild(first.workspace, { ...request, bases: [], onDefault: true });
  const second = await bench.row({ config, on: rebuilt.head });
  const [built, apart] = [
    await second.work('echo real > a'),
    await (await bench.row({ config })).work('echo real > a'),
  ];
  expect([placeholder, built.placeholder, apart.placeholder]).toEqual([true, true, false]);

  const remote = await openRemote(bench.root, second.workspace.config);
  const push = { branch: second.branch, commit: built.head, expected: null, base: 'trunk' };
  await expect(pushChecked(second.workspace, remote, push)).rejects.toThrow('holds a placeholder');
});

test("in the demo's project it counts as work", async () => {
  const bench = await createBench();
  mkdirSync(bench.home, { recursive: true });
  symlinkSync(dirname(bench.root), join(bench.home, 'demos'));
  const row = await bench.row({ byPlaceholder: true });
  expect((await row.work('echo >> README')).placeholder).toBe(false);
});
