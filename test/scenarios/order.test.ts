import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/sandbox.js';
import { gate, HUMAN } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

test('rows start as their blockers are delivered, and build on the reviewed commits', async () => {
  const lock = (row) => [{ sh: `echo ${row} > deps.lock` }];
  const box = await createWaveBox(
    {
      A: { worker: lock('A') },
      B: { worker: lock('B'), lines: HUMAN },
      C: { waitsOn: 'A, B' },
      outside: { waitsOn: 'external: the table is published' },
      behind: { waitsOn: 'outside' },
    },
    { config: { sharedFiles: [{ path: 'deps.lock', regenerate: 'cat A.txt B.txt > deps.lock' }] } },
  );
  const { exitCode, value } = await box.start();
  expect(exitCode).toBe(3);
  expect(Object.fromEntries(value.rows.flatMap(({ id, hold }) => (hold ? [[id, hold]] : [])))).toMatchObject({
    C: { on: 'rows', ids: ['B'] },
    B: { on: 'human', ids: [] },
    outside: { on: 'external' },
    behind: { on: 'rows', ids: ['outside'] },
  });
  expect([box.calls('C'), box.calls('B')]).toEqual([[], []]);
  expect(await box.must('status')).toMatch(/B .* waiting +for you: create the key/);
  expect(await box.read('PLAN.md')).toContain('| B | - | not started |');

  await box.must('release', 'w', 'B');
  await box.must('park', 'w', 'outside');
  expect((await box.wave('wait', 'w')).stdout).toMatch(/behind .* for outside \(which is parked\)/);
  const [a, b, c] = await Promise.all(['A', 'B', 'C'].map((id) => box.row(id)));
  expect([b.state, c.state]).toEqual(['pr-created', 'pr-created']);
  expect([await box.contains(c.anchor, a.head), await box.contains(c.anchor, b.head)]).toEqual([true, true]);
  expect(await box.git('show', `${c.anchor}:deps.lock`)).toBe('A iteration 1\nB iteration 1');
  expect(await box.git('diff', '--name-only', `${c.anchor}`, `${c.head}`)).toBe('C.txt');

  await box.must('park', 'w', 'behind');
  expect((await box.wave('wait')).exitCode).toBe(0);
});

test('of two starts that race, one runs and the other is refused with its name; a woken wave waits for the lane', async () => {
  const box = await createWaveBox({
    A: { worker: [{ sh: gate('go') }] },
    B: { worker: [{ sh: gate('go') }] },
    held: { lines: HUMAN },
  });
  const plan = await box.read('PLAN.md');
  const only = (id) => plan.replace(/^\| (A|B|held) \|.*\n/gm, (line, row) => (row === id ? line : ''));
  for (const id of ['A', 'B', 'held']) await box.write(`${id}.md`, only(id));
  expect((await box.wave('start', 'held.md', '--name', 'held', '--yes')).exitCode).toBe(3);

  const race = await Promise.all(
    ['A', 'B'].map((id) => box.wave('start', `${id}.md`, '--name', id, '--yes', '--detach')),
  );
  expect(race.map(({ exitCode }) => exitCode).sort()).toEqual([0, 2]);
  const [winner, loser] = race[0].exitCode === 0 ? ['A', race[1]] : ['B', race[0]];
  expect(loser.stderr).toContain(`Wave ${winner} is in flight`);
  expect((await box.json('list')).value.map(({ name }) => name)).toEqual(['held', winner]);
  expect(await box.must('status')).toMatch(new RegExp(`^Wave held: .*^Wave ${winner}: `, 'ms'));
  expect((await box.json('show', winner)).value.wave).toBe(winner);

  await box.must('release', 'held', 'held');
  await until(async () => (await box.status('held')).waitingForLane);
  expect((await box.wave('wait', 'held', '--timeout', '0.5')).exitCode).toBe(4);
  expect(box.calls('held')).toEqual([]);
  box.open('go');
  expect((await box.wave('wait', 'held')).exitCode).toBe(0);
});

test('a terminated wave loses its lane and its claims, and its branch is never overwritten', async () => {
  const box = await createWaveBox(
    { A: { worker: [{ sh: `git add -A; git commit -qm mine; touch "$STAGE/committed"; ${gate('never')}` }, {}] } },
    {
      config: {
        worktree: { setup: [`echo fetching; [ $WAVE_ROW != A ] || { STAGE=$HOME; ${gate('installed')}; }; echo done`] },
      },
    },
  );
  await box.start('--detach');
  const following = box.wave('logs', 'w', 'A', '--follow');
  await until(async () => /working +setting up · .* · echo fetching/.test(await box.must('status')));
  await box.write(join(box.env.HOME, 'installed'), '');
  await until(() => existsSync(join(box.stage, 'committed')));
  await (await box.handle('w')).terminate();
  expect(await following).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^── set-up: .*\nfetching\n(waiting\n)*done\n── worker, iteration 1/),
  });
  expect((await box.wave('wait', 'w')).exitCode).toBe(1);
  expect((await box.start()).value.error).toContain('belongs to an earlier wave');

  await until(async () => (await (await box.handle('@lane/main')).describe()).status.name !== 'RUNNING');
  await box.must('clean');
  const { exitCode, value, stderr } = await box.json('start', 'PLAN.md', '--yes');
  expect([exitCode, value.rows[0].branch]).toEqual([0, 'wave/A-task-a-2']);
  expect(stderr).toContain('1 commit on wave/A-task-a');
  expect(await box.git('log', '-1', '--format=%s', 'wave/A-task-a')).toBe('mine');
});
