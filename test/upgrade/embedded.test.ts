import { expect, onTestFinished, test } from 'vitest';
import { runningServer } from '../../worker/server/server.js';
import { createWaveBox } from '../scenarios/support/box.js';
import { releasedBuild } from '../support/released.js';
import { until } from '../support/sandbox.js';
import { meetStranger, plain } from '../support/stranger.js';
import { gate, HUMAN, statesOf } from '../support/waves.js';

const TEXT = 'Confidential';

test('what 0.2.0 left plain in the embedded server is sealed, opens whole, and lets nothing plain in', async () => {
  const rows = {
    running: { title: TEXT, worker: [{ sh: gate('go') }] },
    told: { title: TEXT, lines: HUMAN },
    held: { title: TEXT, lines: HUMAN },
  };
  const box = await createWaveBox(rows, { embedded: true });
  const states = async () => statesOf((await box.json('status', 'w')).value);
  const meet = async () => {
    const stranger = meetStranger((await runningServer(box.home)).address);
    onTestFinished(stranger.leave);
    return stranger;
  };
  box.install(await releasedBuild('0.2.0'));
  await box.start('--detach');
  await until(() => box.calls('running').length);
  const before = await meet();
  expect(await before.readEverything()).toContain(TEXT);

  box.install();
  const old = [await runningServer(box.home), await box.workerPid()];
  expect(await states()).toEqual({ running: 'dispatched', told: 'planned', held: 'planned' });
  expect([await runningServer(box.home), await box.workerPid()]).toEqual(old);
  expect((await box.wave('doctor')).stdout).toContain('any user of this machine can use it');
  // As 0.2.0's docs have the owner do. No Temporal worker sees it before the upgrade.
  await box.stopWorker();
  await before.signal(`${box.project}/w/told`, 'decide', plain({ action: 'park', reason: TEXT }));

  // The server is replaced at the first start, and the old runs are still open.
  await box.must('down');
  await states();
  const after = await meet();
  expect(await after.readEverything()).not.toContain(TEXT);
  await after.signal(`${box.project}/w/held`, 'decide', plain({ action: 'approve' }));

  expect((await box.wave('up')).stderr).toMatch(/^Carried over .*: w\.$/m);
  box.open('go');
  await box.wave('wait', 'w');
  expect(await states()).toEqual({ running: 'pr-created', told: 'parked', held: 'planned' });
  expect(box.runs('running')).toEqual([1, 1]);
});

test("`wave up` replaces 0.2.0's running server, and reports no crash", async () => {
  const box = await createWaveBox({ held: { title: TEXT, lines: HUMAN } }, { embedded: true });
  box.install(await releasedBuild('0.2.0'));
  await box.start();
  box.install();
  expect((await box.wave('up')).stderr).toMatch(/Replacing the Temporal server.*Carried over/s);
  expect((await runningServer(box.home)).sealed).toBe(true);
  expect((await box.json('status', 'w')).value).toMatchObject({ rows: [{ title: TEXT }], crashes: [] });
});
