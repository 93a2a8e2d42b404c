import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HUMAN, PUBLIC } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

const outcomes = ({ rows }) => Object.fromEntries(rows.map(({ id, state, stop }) => [id, stop?.reason ?? state]));
const files = async (box, ref = 'trunk') =>
  (await box.git('ls-tree', '--name-only', ref)).split('\n').filter((name) => name.endsWith('.txt'));

test('rows land in order around a stopped one, the plan gets its own commits, and a closed wave outlives Temporal', async () => {
  const box = await createWaveBox({
    A: { worker: [{ result: { judgmentCalls: ['Chose tabs.'] } }] },
    B: { lines: PUBLIC },
    C: { waitsOn: 'A' },
    D: { waitsOn: 'B' },
  });
  expect((await box.start()).exitCode).toBe(3);
  await box.write('PLAN.md', `${await box.read('PLAN.md')}\n# My notes\n`);
  const landed = await box.json('land', 'w');
  expect([landed.exitCode, outcomes(landed.value), landed.value.passedOver]).toEqual([
    3,
    { A: 'landed', B: 'public-api-approval-required', C: 'landed', D: 'pr-created' },
    ['B', 'D'],
  ]);
  expect(await box.git('log', '--first-parent', '--format=%s', '-4')).toMatch(
    /^(Mark .* done\n)+Merge C: Task C\nMerge A: Task A/,
  );
  expect(await box.git('show', 'HEAD:PLAN.md')).toMatch(
    /\| A \| - \| DONE [\d-]+ \| \w{10} \|\n\| B \| - \| not started/,
  );
  expect(await box.git('diff', 'PLAN.md')).toContain('+# My notes');

  const refused = await box.wave('close', 'w');
  expect([refused.exitCode, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/A has 1 open disclosure\n {2}B has not landed\n {2}D has not landed/),
  ]);
  await box.must('park', 'w', 'D');
  await box.must('park', 'w', 'B');
  expect((await box.wave('close', 'w')).exitCode).toBe(2);
  await box.must('dispose', 'w', 'A.1', 'resolved-in-slice');
  await box.must('close', 'w');
  expect((await box.git('worktree', 'list')).split('\n')).toHaveLength(1);
  expect(await box.git('branch', '--format=%(refname:short)')).toBe('trunk\nwave/B-task-b\nwave/D-task-d');

  await box.stopWorker();
  delete box.env.TEMPORAL_ADDRESS;
  expect(await box.must('spine', 'w')).toMatch(/\*\*Status:\*\* closed[\s\S]*Chose tabs/);
  expect((await box.start()).exitCode).toBe(2);
});

test('what was not reviewed, or was parked, never reaches the default branch', async () => {
  const box = await createWaveBox({
    MOVED: {},
    PARKED: {},
    ON: { waitsOn: 'PARKED' },
  });
  await box.start();
  const { branch, head } = await box.row('MOVED');
  const late = await box.git('commit-tree', `${head}^{tree}`, '-p', `${head}`, '-m', 'After the verdict');
  await box.git('update-ref', `refs/heads/${branch}`, late);
  await box.must('park', 'w', 'PARKED');

  const { exitCode, value } = await box.json('land', 'w');
  expect([exitCode, outcomes(value)]).toEqual([3, { MOVED: 'head-moved', PARKED: 'parked', ON: 'blocker-changed' }]);
  expect(value.rows[0].stop.question).toContain(late);
  expect(await files(box)).toEqual([]);

  await box.must('re-review', 'w', 'MOVED');
  await box.must('retry', 'w', 'ON', '--reason', 'it stands alone');
  await box.settle();
  await box.must('land', 'w', 'MOVED', 'ON');
  expect([await files(box), box.runs('ON'), box.runs('MOVED')]).toEqual([
    ['MOVED.txt', 'ON.txt'],
    [1, 2],
    [1, 2],
  ]);
  expect(await box.contains('trunk', (await box.row('PARKED')).head)).toBe(false);
});

test("a conflict is sent back once, and the user's own changes are never overwritten", async () => {
  const box = await createWaveBox({ A: { worker: [{}, { edit: false, sh: 'echo both > A.txt' }] } });
  await box.start();
  await box.write('A.txt', 'theirs\n');
  await box.git('add', 'A.txt');
  await box.git('commit', '-m', 'Meanwhile');
  await box.write('A.txt', 'unsaved\n');
  const { value } = await box.json('land', 'w');
  expect([value.rows[0].stop.question, await box.read('A.txt')]).toEqual([
    expect.stringContaining('cannot be fast-forwarded'),
    'unsaved\n',
  ]);
  expect(box.calls('A')[1].brief).toContain('Resolve the conflict markers in A.txt');

  await box.git('checkout', 'A.txt');
  await box.must('retry', 'w', 'A', '--reason', 'moved my change');
  await box.must('wait', 'w');
  expect([await box.read('A.txt'), box.runs('A')]).toEqual(['both\n', [2, 2]]);
});

test('a row that is revised after its landing has stopped waits for a new `land`', async () => {
  const box = await createWaveBox({ A: {} });
  await box.start();
  await box.write('A.txt', 'unsaved\n');
  expect(outcomes((await box.json('land', 'w', 'A')).value)).toEqual({ A: 'step-failed' });
  rmSync(join(box.root, 'A.txt'));
  await box.must('pause', 'w');
  expect(await box.must('tell', 'w', 'A', 'Say it twice.')).toContain('waits: the wave is paused');
  const early = await box.wave('land', 'w', 'A');
  expect([early.exitCode, early.stdout]).toEqual([
    3,
    expect.stringMatching(/A: "Say it twice.".*: waiting for its Worker/),
  ]);

  await box.must('resume', 'w');
  expect(await box.must('wait', 'w')).toContain('Passed over by the landing: A.');
  expect([await files(box), (await box.row('A')).landing.is]).toEqual([[], 'ready']);
  await box.must('land', 'w');
  expect(await box.read('A.txt')).toBe('A iteration 1\nA iteration 2\n');
  expect(await box.must('show', 'w', 'A')).toMatch(/"Say it twice.".*: done, in commit/);
});

test('on the git host, a refused push keeps the work, a revision is reviewed again, and landing pushes', async () => {
  const box = await createWaveBox({ A: {} }, { config: { host: { kind: 'git' } } });
  const origin = join(box.stage, 'origin.git');
  await box.git('clone', '--bare', '.', origin);
  await box.git('remote', 'add', 'origin', origin);
  const hook = join(origin, 'hooks', 'pre-receive');
  writeFileSync(hook, '#!/bin/sh\necho "frozen for the release"; exit 1\n', { mode: 0o755 });
  expect((await box.start()).value.rows[0].stop).toMatchObject({
    reason: 'step-failed',
    question: expect.stringContaining('frozen for'),
  });

  rmSync(hook);
  await box.must('retry', 'w', 'A', '--reason', 'thawed');
  await box.must('wait', 'w');
  await box.must('revise', 'w', 'A', 'Say it twice.');
  await box.settle();
  await box.must('land', 'w');
  expect([box.runs('A'), box.calls('A')[1].brief]).toEqual([[2, 2], expect.stringContaining('Say it twice.')]);
  expect(await box.git('-C', origin, 'show', 'trunk:A.txt')).toBe('A iteration 1\nA iteration 2');
  expect(await box.git('-C', origin, 'branch', '--format=%(refname:short)')).toBe('trunk');
  expect(await box.git('status', '--porcelain')).toBe('');
});

test("clean keeps a live worktree and a stranger's, and saves a dirty leftover before it goes", async () => {
  const box = await createWaveBox({ A: { worker: [{ result: { outcome: 'blocked' } }] }, H: { lines: HUMAN } });
  await box.git('worktree', 'add', '--detach', join(box.stage, 'mine'));
  await box.start();
  const { cwd } = box.calls('A')[0];
  const worktrees = async () =>
    Object.values((await box.json('clean')).value)
      .flat()
      .filter(({ kind }) => kind === 'worktree');
  expect((await worktrees()).map(({ kept }) => kept).sort()).toEqual(["it is not Wave's", 'wave w is open']);

  await (await box.handle('w')).terminate();
  await box.must('clean', '--dry-run');
  expect(existsSync(cwd)).toBe(true);
  const { saved } = (await worktrees()).find(({ kept }) => !kept);
  expect([existsSync(cwd), await box.git('show', `${saved}:A.txt`)]).toEqual([false, 'A iteration 1']);
});

test('ready rows are revised and land after their branches and worktrees were deleted and collected', async () => {
  const box = await createWaveBox({ A: {}, B: {} });
  await box.start();
  for (const id of ['A', 'B']) {
    const { cwd } = box.calls(id)[0];
    for (const path of id === 'A' ? [cwd] : [cwd, `${cwd}.git`]) rmSync(path, { recursive: true });
    await box.git('branch', '-D', `${(await box.row(id)).branch}`);
  }
  await box.git('reflog', 'expire', '--expire=now', '--all');
  await box.git('gc', '--prune=now');
  await box.must('revise', 'w', 'B', 'Once more');
  await box.settle();
  await box.must('land', 'w');
  expect([await box.read('A.txt'), await box.read('B.txt')]).toEqual([
    'A iteration 1\n',
    'B iteration 1\nB iteration 2\n',
  ]);
});

test('dispose --all settles more disclosures of one row than fit in one signal', async () => {
  const box = await createWaveBox({
    A: { worker: [{ result: { judgmentCalls: Array.from({ length: 600 }, (_, n) => `${n}`) } }] },
  });
  await box.start('--land');
  expect((await box.json('dispose', 'w', '--all', 'resolved-in-slice')).value).toHaveLength(600);
  await box.must('close', 'w');
});
