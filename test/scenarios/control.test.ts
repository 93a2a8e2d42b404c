import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { processIdentity } from '../../adapters/processes/processes.js';
import { readSpine } from '../../history/journals/spine.js';
import { temporalClient, until } from '../support/sandbox.js';
import { gate, PUBLIC } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

test('pause lets the running agent finish and starts no other; cancel ends it and saves its edits', async () => {
  const box = await createWaveBox(
    {
      A: { worker: [{ sh: gate('go') }] },
      B: {
        worker: [{ sh: `perl -MPOSIX -e 'setsid; exec @ARGV' sleep 999 & echo $! > "$STAGE/pid"; ${gate('never')}` }],
      },
      C: {},
    },
    { config: { parallel: 1 } },
  );
  await box.start('--detach');
  await until(() => box.calls('A').length);
  await box.must('pause');
  box.open('go');
  const paused = await box.json('wait');
  expect([paused.exitCode, paused.value.halted, box.runs('A'), box.runs('B')]).toEqual([3, 'paused', [1, 0], [0, 0]]);

  await box.must('resume');
  const sleeper = await until(
    () => existsSync(join(box.stage, 'pid')) && Number(readFileSync(join(box.stage, 'pid'), 'utf8')),
  );
  await box.must('cancel');
  const [a, b, c] = (await box.status()).rows;
  expect([a.state, b.state, c.state]).toEqual(['pr-created', 'parked', 'parked']);
  expect([await processIdentity(box.calls('B')[0].pid), await processIdentity(sleeper)]).toEqual([null, null]);
  expect(await box.git('show', `${b.saved}:B.txt`)).toBe('B iteration 1');
  expect(existsSync(box.calls('B')[0].cwd)).toBe(false);
  expect(await box.read('PLAN.md')).toContain('| B | - | not started |');
  expect((await box.wave('wait')).exitCode).toBe(0);
});

test('a budget that covers two of three rows starts no further agent, and raising it finishes the wave', async () => {
  const paid = { worker: [{ result: { costUsd: 0.7 } }], reviewer: [{ result: { costUsd: 0.1 } }] };
  const ids = ['A', 'B', 'C'];
  const box = await createWaveBox(Object.fromEntries(ids.map((id) => [id, paid])));
  const { exitCode, value } = await box.start('--budget-usd', '1.6', '--parallel', '1');
  expect([exitCode, value.costUsd, value.halted, value.rows[0].costUsd]).toEqual([3, 1.6, 'budget', 0.8]);
  expect(value.rows.map(({ state }) => state)).toEqual(['pr-created', 'pr-created', 'planned']);
  expect(ids.flatMap(box.runs).join('')).toBe('111100');
  expect((await box.json('inbox')).value).toMatchObject([{ reason: 'budget' }]);

  expect(await box.must('resume')).toMatch(/still spent[\s\S]*wave resume w --budget-usd <more>$/);
  expect(await box.must('resume', '--budget-usd', '10')).toMatch(/^Resumed/);
  const after = await box.json('wait');
  expect([after.exitCode, after.value.costUsd]).toEqual([0, 2.4]);
});

test('a silent Worker is ended, and each stop and the settling are announced', async () => {
  const posted: object[] = [];
  const hook = createServer(async (request, response) =>
    response.end(String(posted.push(JSON.parse(await text(request))))),
  );
  await new Promise((listening) => hook.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void hook.close());
  const notify = {
    url: `http://127.0.0.1:${hook.address().port}/private`,
    command: ['sh', '-c', 'echo "$0" >> ../told'],
  };
  const box = await createWaveBox(
    { A: { worker: [{ sh: 'sleep 999' }] }, B: { lines: PUBLIC } },
    { config: { notify, budget: { stallMinutes: 0.06 } } },
  );

  const { value } = await box.start();
  expect(value.rows[0].stop).toMatchObject({
    reason: 'worker-stalled',
    kind: 'recoverable-stop',
    options: ['retry', 'park', 'abandon'],
  });
  expect(await processIdentity(box.calls('A')[0].pid)).toBeNull();
  await until(() => posted.length === 3);
  expect(posted.map(({ event, row }) => `${event} ${row}`).sort()).toEqual(['settled null', 'stop A', 'stop B']);
  expect(await box.read('../told')).toContain('wave approve w B');
  const { settings } = await readSpine(await temporalClient(), box.project, 'w');
  expect(settings.config.notify.url).toBe(notify.url.replace('private', '[redacted]'));
});
