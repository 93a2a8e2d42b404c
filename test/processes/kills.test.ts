import { existsSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWaveBox } from '../scenarios/support/box.js';
import { until } from '../support/sandbox.js';
import { gate, kill, PUBLIC, planOf } from '../support/waves.js';

const APART = { apart: true };
const states = ({ rows }) => Object.fromEntries(rows.map(({ id, state }) => [id, state]));

test('status needs neither .wave/ nor a Temporal worker, and a decision waits for one', async () => {
  const box = await createWaveBox({ A: { lines: PUBLIC }, B: { waitsOn: 'A' } }, APART);
  const before = await box.start();
  await box.stopWorker();
  await rm(join(box.root, '.wave'), { recursive: true });
  expect((await box.json('status')).value).toEqual({ ...before.value, workerAlive: false });
  expect(await box.must('spine')).toContain('public-api-approval-required');

  await (await box.handle('w/A')).signal('decide', { action: 'approve', stopId: 'A.1', reason: 'From the Web UI' });
  expect((await box.json('status')).value).toMatchObject({ settled: false, rows: [{ stop: { id: 'A.1' } }, {}] });
  expect(await box.workerPid()).toBeNull();

  const { exitCode, value } = await box.json('wait');
  expect([exitCode, ...value.rows.map(({ state }) => state)]).toEqual([0, 'pr-created', 'pr-created']);
  expect(await box.read('.wave/waves/w/reports/A-1.md')).toContain('"outcome": "done"');
});

test('an agent outlives the Temporal worker, and no second one starts beside it', async () => {
  const box = await createWaveBox({ A: { worker: [{ sh: gate('go') }] } }, APART);
  await box.start('--detach');
  await until(() => box.calls('A').length);
  await kill(await box.workerPid());
  const waiting = box.json('wait');
  const handle = await box.handle('w/A');
  await until(async () =>
    (await handle.describe()).raw.pendingActivities?.some(({ attempt, state }) => attempt > 1 && state === 2),
  );
  box.open('go');
  expect((await waiting).exitCode).toBe(0);
  expect(box.runs('A')).toEqual([1, 1]);
});

test("kills in a handoff and between waves repeat nothing; a new row waits for a yes; the user's edit stays", async () => {
  const rows = { A: { worker: [{ sh: gate('edited') }] }, B: { waitsOn: 'A' } };
  const box = await createWaveBox(rows, APART);
  const trap = (name) => `[ -e "$STAGE/${name}-hit" ] || { touch "$STAGE/${name}-hit"; ${gate(name)} >&2; }`;
  const readyCommand = `STAGE=${box.stage}; if grep -q '| A | - | DONE' PLAN.md; then ${trap('between')}; grep -o '^| [BN] ' PLAN.md | tr -d '|'; else echo A; fi`;
  await box.configure({ plan: { readyCommand } });
  await box.commit();
  const hook = `#!/bin/sh\nSTAGE=${box.stage}\nif [ "$1" = committed ] && grep -q factory-artifacts; then ${trap('handoff')}; fi\nexit 0\n`;
  writeFileSync(join(box.root, '.git/hooks/reference-transaction'), hook, { mode: 0o755 });

  await box.must('autonomous', 'PLAN.md', '--name', 'c', '--yes', '--detach');
  await until(() => box.calls('A').length);
  await box.write('PLAN.md', `${planOf({ ...rows, N: {} })}\n# My notes\n`);
  box.open('edited');
  for (const moment of ['between', 'handoff']) {
    await until(() => existsSync(join(box.stage, `${moment}-hit`)));
    await kill((await box.workerPid()) as number);
    box.open(moment);
    await box.must('up');
  }

  const asked = await box.json('wait', 'c');
  expect([asked.exitCode, states(asked.value), asked.value.next]).toEqual([
    3,
    { A: 'landed', B: 'landed' },
    ['wave resume c'],
  ]);
  expect((await box.json('inbox')).value).toMatchObject([
    { wave: 'c', reason: 'new-rows', question: expect.stringContaining('N (Task N)') },
  ]);
  expect(box.runs('N')).toEqual([0, 0]);
  await box.must('resume', 'c');
  await box.must('wait', 'c');
  expect(['A', 'B', 'N'].map(box.runs)).toEqual([
    [1, 1],
    [1, 1],
    [1, 1],
  ]);
  expect(await box.git('rev-list', '--count', 'factory-artifacts')).toBe('3');
  expect(await box.read('PLAN.md')).toMatch(/\| N \| - \| DONE[\s\S]*# My notes/);
});

test('close waits for a row that has landed and is still clearing up', async () => {
  const box = await createWaveBox({ A: {} }, APART);
  await box.start();
  const holdDeletion = `grep -q ' 00* refs/heads/wave/A' || exit 0\ntouch "$STAGE/clearing"\n${gate('cleared')}`;
  writeFileSync(
    join(box.root, '.git/hooks/reference-transaction'),
    `#!/bin/sh\nSTAGE='${box.stage}'\n${holdDeletion}\n`,
    {
      mode: 0o755,
    },
  );
  await (await box.handle('w')).signal('control', { action: 'land' });
  await until(() => existsSync(join(box.stage, 'clearing')));
  // So that the row cannot come to rest before the command has looked at it.
  await box.stopWorker();
  box.open('cleared');
  expect(await box.row('A')).toMatchObject({ state: 'landed', step: 'finish' });

  await box.must('close', 'w');
  expect(await box.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/trunk');
});
