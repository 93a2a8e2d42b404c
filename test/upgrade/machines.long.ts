import { join } from 'node:path';
import { expect, test } from 'vitest';
import { statusOf } from '../../domain/views/status.js';
import { recentHosts } from '../../history/events/hosts.js';
import { readSpine } from '../../history/journals/spine.js';
import { createForgeBox } from '../scenarios/support/box.js';
import { startGitHub } from '../support/hosted/github.js';
import { releasedBuild } from '../support/released.js';
import { temporalClient } from '../support/sandbox.js';
import { kill } from '../support/waves.js';
import { eventually, GATED } from './open-work.js';

test('a PR on a forge and an agent on a second machine outlast an upgrade, and the machine that is behind is named', async () => {
  const github = await startGitHub();
  const project = `upgraded-${process.pid}`;
  const box = await createForgeBox(
    github,
    { A: {}, B: { worker: [GATED] } },
    { project, host: { ci: 'none', pollSeconds: 2 } },
    { apart: true },
  );
  box.install(await releasedBuild('0.1.0'));
  const clone = join(box.stage, 'clone');
  await box.git('clone', '--branch', 'trunk', github.pushUrl, clone);
  await box.git('-C', clone, 'remote', 'set-url', 'origin', github.cloneUrl);
  const there = { cwd: clone, env: { WAVE_HOME: join(box.stage, 'other-home') } };
  const client = await temporalClient();
  const row = async (id) => statusOf(await readSpine(client, project, 'w'), 0).rows.find((other) => other.id === id);

  const oldGuest = box.spawn(['worker'], there);
  await eventually(async () => (await recentHosts(client, project)).some(({ shared }) => shared));
  await box.start('--detach');
  await eventually(async () => box.calls('B').length && (await github.pulls()).length);
  const pr = await eventually(async () => (await row('A')).pr);
  expect(box.calls('B')[0].cwd).toContain('other-home');

  // The old Temporal worker still runs here, and a command that needs one replaces it.
  box.install();
  await box.must('resume', 'w');
  const behind = await eventually(async () =>
    (await box.json('status', 'w')).value.notices.find((text) => text.includes('is behind')),
  );
  expect(behind).toContain(`Host ${(await row('B')).host} is behind: it runs Wave 0.1.0,`);
  await kill(oldGuest.pid as number);
  void box.spawn(['worker'], there);
  box.open('go');
  await box.must('wait', 'w');

  await github.mergeByHand(Number(pr.split('/').at(-1)), 'squash');
  await eventually(async () => (await row('A')).state === 'landed');
  await box.must('land', 'w');
  expect([box.landedFiles(), box.runs('A'), box.runs('B')]).toEqual([
    ['A.txt', 'B.txt'],
    [1, 1],
    [1, 1],
  ]);
  expect([(await github.pulls()).length, github.wire.faults]).toEqual([2, []]);
});
