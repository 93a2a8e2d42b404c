import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listSeats, loadRecord } from '../../adapters/worktrees/place/record.js';
import { TASK_IS_DONE } from '../../domain/task/plan-row.js';
import { everything, serverPid } from '../processes/service-processes.js';
import { until } from '../support/sandbox.js';
import { gate, planOf } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

const issue = (id, files, blockedBy = 'none', risk = 'mechanical') =>
  `# ${id} — Issue ${id}\n\n**Status:** ready-for-agent\n**Risk:** ${risk}\n**Files:** ${files}\n**Blocked by:** ${blockedBy}\n\n## Acceptance criteria\n\n- [ ] It is there\n`;

test('bad input is exit 2 with file, line and cause, and starts nothing', async () => {
  const box = await createWaveBox({ A: {}, B: { waitsOn: 'W9' }, C: { lines: ['Risk: wild'] } }, { embedded: true });
  const { exitCode, stderr } = await box.wave('start', 'PLAN.md', '--yes');
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/^PLAN\.md:6: row B waits on "W9".*\nPLAN\.md:\d+: row C .*wild.*\nNothing was started\.$/);
  for (const flags of [['--parallel', '0'], ['--name', 'a/b'], ['--bogus']]) {
    expect((await box.wave('start', 'PLAN.md', '--yes', '--skip-unready', ...flags)).exitCode).toBe(2);
  }

  const { value } = await box.json('start', 'PLAN.md', '--dry-run', '--skip-unready');
  expect(value.launches.map(({ row, role }) => `${row} ${role}`)).toEqual(['A worker', 'A reviewer']);
  expect(await box.read(value.launches[0].brief)).toContain('1. A is there');
  expect([existsSync(box.home), await box.git('status', '--porcelain'), box.calls('A')]).toEqual([false, '', []]);
});

test('the preflight refuses what would waste the night', async () => {
  const red = {
    verify: { profiles: [{ name: 'all', appliesTo: ['**'], commands: [{ command: 'cat A.txt' }] }] },
    models: { standard: 'sonnet' },
  };
  const box = await createWaveBox({ A: {} }, { apart: true });
  const refusal = async (...flags) => {
    const { exitCode, stderr } = await box.wave('start', 'PLAN.md', ...flags);
    expect(exitCode).toBe(2);
    return stderr;
  };
  expect(await refusal()).toMatch(/no check will run on A,.*"verify": \{ "profiles".*Pass --yes/s);
  expect(await refusal('--yes', '--executor', 'claude')).toContain('models.standard');
  await box.configure({ executors: { custom: { command: ['no-such-agent'] } } });
  expect(await refusal('--yes')).toContain('no-such-agent');
  await box.configure(red);
  const asked = await refusal();
  expect(asked).toMatch(/Task A.*Checks +cat A\.txt.*Worker +custom\n.*Pass --yes/s);
  expect(asked).not.toContain('Running');
  expect(await refusal('--yes')).toMatch(/`cat A.txt` failed[\s\S]*--allow-red/);
  expect([await box.workerPid(), (await box.git('worktree', 'list')).split('\n').length]).toEqual([null, 1]);

  await box.restartWorker();
  const { exitCode, stderr } = await box.start('--allow-red');
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('agents will not see wave.config.json')]);
  expect(stderr).toMatch(
    /starts even if one fails.*\nRunning cat A\.txt\n.*Going on although this fails on trunk:.*A\.txt.*\nStarted\./s,
  );
});

test('a start that is called off in its trial leaves no process, but for a server that another command has used', async () => {
  const box = await createWaveBox({ A: {} }, { embedded: true });
  const began = join(box.stage, 'began');
  await box.configure({ project: 'shop', worktree: { setup: [`sleep 600 & touch ${began}; sleep 600`] } });
  const inTrial = async () => {
    rmSync(began, { force: true });
    const start = box.spawn(['start', 'PLAN.md', '--yes']);
    await until(() => existsSync(began));
    return { start };
  };
  const isAllGone = () => until(() => everything(box).length === 0, 20);

  // A new home has no waves, so no server is started to ask about them.
  const first = await inTrial();
  expect(await serverPid(box)).toBeUndefined();
  first.start.kill('SIGHUP');
  await isAllGone();

  await box.must('list');
  await box.must('down');
  const second = await inTrial();
  expect(await serverPid(box)).toBeDefined();
  second.start.kill('SIGKILL');
  await isAllGone();

  const third = await inTrial();
  await box.must('list');
  third.start.kill('SIGINT');
  expect(await third.start).toMatchObject({ exitCode: 130, stderr: expect.stringContaining('Nothing was started') });
  const server = await serverPid(box);
  await until(() => `${everything(box)}` === `${server}`, 20);
});

test('what was stated starts, starting again attaches, and Ctrl-C leaves the wave going', async () => {
  const box = await createWaveBox({ A: { worker: [{ sh: gate('go') }] } });
  await box.configure({ worktree: { setup: [`until [ -e ${box.stage}/tried ]; do sleep 0.1; done`] } });
  const first = box.spawn(['start', 'PLAN.md', '--yes']);
  let said = '';
  first.stderr.on('data', (chunk) => {
    said += chunk;
  });
  await until(() => said.includes('Running until'));
  await box.write('PLAN.md', planOf({ A: {}, B: {} }));
  box.open('tried');
  await until(() => box.calls('A').length);
  await box.write('PLAN.md', planOf({ A: {} }));
  await until(() => said.includes('A  working'));
  first.kill('SIGINT');
  expect((await first).stderr).toContain('The wave goes on');

  await box.git('worktree', 'add', '../side');
  const { dir } = await loadRecord(listSeats(box.root).find((seat) => seat.endsWith('/worktree')));
  for (const cwd of [dir, join(box.root, '../side')]) {
    const { stdout } = await box.run(['status', '--json'], { cwd });
    expect(JSON.parse(stdout).rows).toMatchObject([{ id: 'A' }]);
  }
  const agents = await box.run(['park', 'A'], { cwd: dir, env: { WAVE_RUN: 'a-run' } });
  expect([agents.exitCode, agents.stderr]).toEqual([2, expect.stringMatching(/operator's to do|No wave is open/)]);

  box.open('go');
  for (const _ of [1, 2]) expect((await box.json('start', 'PLAN.md', '--yes')).value.rows[0].state).toBe('pr-created');
  expect([box.runs('A'), (await box.json('list')).value.length]).toEqual([[1, 1], 1]);
});

test('a draft claims its issues, is checked again at the start, and marks them as it goes', async () => {
  const path = (id) => `.scratch/shop/issues/${id}-x.md`;
  const files = {
    [path('01')]: issue('01', 'a.txt'),
    [path('02')]: issue('02', 'b.txt', '#01', 'public-API-change'),
    [path('03')]: issue('03', 'c.txt'),
    [path('04')]: issue('04', 'd.txt'),
  };
  const box = await createWaveBox({}, { files });
  expect((await box.json('create', '--name', 'w')).value).toMatchObject({ status: 'draft', next: ['wave start w'] });
  await box.settle();
  expect(await box.read(path('01'))).toContain('**Wave-Status:** queued');
  expect((await box.wave('create', '--name', 'other', '--issues', '01')).exitCode).toBe(2);
  await box.must('park', 'w', '04');

  const third = await box.read(path('03'));
  await box.write(path('03'), third.replace('c.txt', 'e.txt'));
  const { exitCode, value } = await box.json('start', 'w', '--yes');
  expect([exitCode, ...value.rows.map(({ state }) => state)]).toEqual([
    3,
    'pr-created',
    'pr-created',
    'pr-created',
    'parked',
  ]);
  expect(box.calls('03')[0].task.files).toEqual(['e.txt']);
  expect(await box.read(path('01'))).toContain('**Wave-Status:** in-review');
  expect(await box.read(path('02'))).toMatch(/\*\*Needs-Attention:\*\*[\s\S]*wave approve w 02/);

  await box.must('park', 'w', '#2');
  await box.settle();
  expect([await box.read(path('02')), await box.read(path('04'))]).toEqual([files[path('02')], files[path('04')]]);
});

test('a wave goes on when its plan vanishes and its projections cannot be written', async () => {
  const box = await createWaveBox({ A: { worker: [{ sh: gate('go') }] }, B: { waitsOn: 'A' } });
  await box.write('.wave/waves/w/reports', 'a file where a folder belongs');
  await box.start('--detach');
  await until(async () => (await box.read('PLAN.md')).includes('running'));
  await box.git('rm', '-f', 'PLAN.md');
  box.open('go');
  const { value } = await box.json('wait');
  expect(value.rows.map(({ state }) => state)).toEqual(['pr-created', 'pr-created']);
  expect(value.rows[1].notices.join('\n')).toMatch(/source could not be updated[\s\S]*Scribe the report failed/);
  expect(existsSync(join(box.root, 'PLAN.md'))).toBe(false);
});

test("an ordinary issue runs as written, and another row's file stops nothing", async () => {
  const issue = (id: string, rest: string) => ({
    [`.scratch/shop/issues/${id}-task.md`]: `# ${id} — Task\n\n**Status:** ready-for-agent\n${rest}\n`,
  });
  const box = await createWaveBox(
    { '02': { worker: [{ sh: 'echo 02 > c.txt' }] } },
    {
      files: {
        ...issue('01', '\nTotals are a cent short.'),
        ...issue('02', '**Files:** b.txt\n\nAdd b.'),
        ...issue('03', '**Files:** d.txt, c.txt\n\nAdd d.'),
      },
    },
  );
  await box.must('create', '--issues', '01,02,03', '--name', 'w');
  const { value } = await box.json('start', 'w', '--yes');
  expect(value.rows.map(({ state }) => state)).toEqual(Array(3).fill('pr-created'));
  expect(box.calls('01')[0].task).toMatchObject({ files: [], criteria: [TASK_IS_DONE] });
  expect(box.calls('02', 'reviewer')[0].brief).toContain('c.txt (also among the files of 03)');
});
