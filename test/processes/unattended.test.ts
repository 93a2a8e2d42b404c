import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { runningServer } from '../../worker/server.js';
import { createWaveBox } from '../scenarios/support/box.js';
import { createSandbox, until } from '../support/sandbox.js';
import { isWatchdog, pidsIn } from '../support/scratch.js';
import { gate, kill, type WaveBox } from '../support/waves.js';

const everything = (box) => pidsIn(dirname(box.root));
const watchdog = (box) => everything(box).find(isWatchdog);
const serverPid = async (box) => (await runningServer(box.home))?.pid;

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

test('a Temporal worker is not restarted if it was stopped, replaced or in the foreground, or its checkout is gone', async () => {
  const box = await createSandbox();
  const up = async () => expect((await box.wave('up')).exitCode).toBe(0);
  // A busy machine can keep a watchdog from running until the next Temporal worker has come, and gone.
  const late = [];
  const holdWatchdog = () => {
    const pid = everything(box).find((pid) => isWatchdog(pid) && !late.includes(pid));
    process.kill(pid, 'SIGSTOP');
    late.push(pid);
  };

  await up();
  holdWatchdog();
  await box.wave('down');
  await up();
  holdWatchdog();
  box.env.GITHUB_TOKEN = 'dummy-changed';
  await up();
  holdWatchdog();
  const foreground = box.spawn(['worker']);
  await new Promise((ready) =>
    foreground.stderr.on('data', (text) => String(text).includes('Working for') && ready(0)),
  );
  await kill(foreground.pid);
  for (const pid of late) process.kill(pid, 'SIGCONT');
  await until(() => !everything(box).some((pid) => late.includes(pid)));
  expect(await box.workerPid()).toBeNull();
  expect(existsSync(join(box.checkoutHome, 'crashes.json'))).toBe(false);
  await until(() => everything(box).length === 0);

  await up();
  rmSync(box.root, { recursive: true });
  await until(() => everything(box).length === 0);
  expect(existsSync(box.root)).toBe(false);
});

test("`down` in an idle repository names the other's wave that it halts, and `--here` halts none", async () => {
  const busy = await createWaveBox({ A: { worker: [{ sh: gate('go') }] } }, { embedded: true });
  const idle = await createSandbox({ embedded: true, env: { WAVE_HOME: busy.home } });
  await busy.start('--detach');
  await until(() => busy.calls('A').length);
  const worker = await busy.workerPid();

  expect((await idle.json('down', '--here')).value).toEqual({ serverPid: null, workerPids: [], halted: [] });
  expect(await busy.workerPid()).toBe(worker);

  const { stdout } = await idle.wave('down');
  expect(stdout).toContain(`This also halted wave w in ${busy.root}.`);
  expect(stdout).toContain(`cd ${busy.root} && wave up`);
  expect([await busy.workerPid(), await serverPid(busy)]).toEqual([null, undefined]);

  busy.open('go');
  expect((await busy.json('wait')).exitCode).toBe(0);
  expect((await idle.json('down')).value.halted).toEqual([]);
});
