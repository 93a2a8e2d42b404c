import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWaveBox } from '../scenarios/support/box.js';
import { until } from '../support/sandbox.js';
import { isWatchdog } from '../support/scratch.js';
import { gate, kill, type WaveBox } from '../support/waves.js';
import { everything, serverPid } from './service-processes.js';

const watchdog = (box) => everything(box).find(isWatchdog);

/** Returns what `notify` has been told so far. */
async function listen(box: WaveBox) {
  const file = join(box.stage, 'notices');
  await box.configure({ notify: { command: ['sh', '-c', 'echo "$(cat)" >> "$0"', file] } });
  const lines = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);
  return () => lines().map((line) => JSON.parse(line));
}

test('with no command typed, a killed server and Temporal worker come back, and the wave finishes', async () => {
  const rows = { A: { worker: [{ sh: gate('go') }] }, B: { waitsOn: 'A' } };
  const box = await createWaveBox(rows, { embedded: true, env: { MODEL_API_KEY: 'dummy-model-key' } });
  const notices = await listen(box);
  await box.start('--detach');
  await until(() => box.calls('A').length);

  const first = await serverPid(box);
  await kill(first);
  await until(async () => ![undefined, first].includes(await serverPid(box)));

  const lost = watchdog(box);
  await kill(lost);
  await until(() => watchdog(box));

  await Promise.all([await box.workerPid(), await serverPid(box)].map(kill));
  box.open('go');
  await until(() => notices().some(({ event }) => event === 'settled'), 90);
  expect([box.runs('A'), box.runs('B')]).toEqual([
    [1, 1],
    [1, 1],
  ]);
  expect(box.calls('B')[0].env.MODEL_API_KEY).toBe('dummy-model-key');
  expect(notices().filter(({ event }) => event === 'crash')).toMatchObject([
    { wave: null, text: expect.stringContaining('the Temporal server died') },
    { wave: null, text: expect.stringContaining('the Temporal worker died') },
  ]);

  const { value } = await box.json('status');
  expect(value.finished).toBe(true);
  expect(value.crashes.map(({ process }) => process)).toEqual(['server', 'server', 'worker']);
  expect(await box.must('status')).toMatch(
    /server died 2 times, last .* ago.*\n.*worker died .* ago, and Wave restarted it/,
  );

  await box.must('down');
  await until(() => everything(box).length === 0);
});

test('a Temporal worker that cannot start is tried ever more slowly, which status and notify say, until `down`', async () => {
  const box = await createWaveBox({ A: {} }, { apart: true });
  const notices = await listen(box);
  const [poison, preload] = [join(box.stage, 'poison'), join(box.stage, 'preload.cjs')];
  const isPoisoned = `process.argv[1]?.endsWith('worker/main.js') && require('fs').existsSync(${JSON.stringify(poison)})`;
  writeFileSync(preload, `if (${isPoisoned}) throw new Error('poisoned');`);
  box.env.NODE_OPTIONS = `--require=${preload}`;
  await box.must('create', 'PLAN.md', '--name', 'w');

  box.open('poison');
  await kill(await box.workerPid());
  await until(() => notices().length === 2);
  const log = join(box.checkoutHome, 'worker.log');
  expect(notices()[1].text).toContain(`keeps dying. Wave goes on restarting it, with longer pauses. See ${log}`);
  expect(await box.must('status')).toMatch(/worker died \d times.*longer and longer pauses.*worker\.log/);
  const { crashes } = (await box.json('status')).value;
  expect(crashes.slice(0, 4).map(({ diedAt, restartAt }) => restartAt - diedAt)).toEqual([0, 0, 0, 5000]);

  await box.must('down');
  rmSync(poison);
  await until(() => everything(box).length === 0);
  expect(await box.workerPid()).toBeNull();
});
