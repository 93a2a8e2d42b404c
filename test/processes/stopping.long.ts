import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWaveBox } from '../scenarios/support/box.js';
import { createSandbox, until } from '../support/sandbox.js';
import { isWatchdog } from '../support/scratch.js';
import { gate, kill } from '../support/waves.js';
import { everything, serverPid } from './service-processes.js';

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
