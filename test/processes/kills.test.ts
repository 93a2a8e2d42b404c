import { existsSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWaveBox } from '../scenarios/support/box.js';
import { until } from '../support/sandbox.js';
import { gate, kill, PUBLIC } from '../support/waves.js';

const APART = { apart: true };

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
