import { expect, test } from 'vitest';
import { finishLocalWork, openLocalWork } from './open-work.js';

test('all the work that 0.1.0 left open is read as it is, carried over and finished, and no agent runs twice', async () => {
  const box = await openLocalWork();
  const before = (await box.json('status', 'w')).value;
  expect([before.rows.map(({ stop }) => stop?.id), await box.workerPid()]).toEqual([
    [undefined, 'stopped.1', undefined, 'asking.1'],
    null,
  ]);
  expect((await box.wave('up')).stderr).toMatch(
    /^Carried over .*: campaign, campaign\.1, draft, file, landing, paused, r, r\.4 and w\.$/m,
  );
  await finishLocalWork(box);
});
