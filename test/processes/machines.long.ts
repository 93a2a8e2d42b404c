import { join } from 'node:path';
import { expect, test } from 'vitest';
import { statusOf } from '../../domain/views/status.js';
import type { Spine } from '../../domain/wave/spine.js';
import { sharedHosts } from '../../history/events/hosts.js';
import { readSpine } from '../../history/journals/spine.js';
import { createWaveBox } from '../scenarios/support/box.js';
import { temporalClient, until } from '../support/sandbox.js';
import { gate, kill } from '../support/waves.js';

test('rows spread over two hosts, build on each other by origin, and move when one is gone', async () => {
  const project = `shared-${process.pid}`;
  const box = await createWaveBox(
    { A: {}, B: {}, C: { waitsOn: 'B' }, D: { waitsOn: 'A', worker: [{ sh: gate('never') }, {}] } },
    { apart: true, config: { project, host: { kind: 'git' } } },
  );
  const [origin, clone] = [join(box.stage, 'origin.git'), join(box.stage, 'clone')];
  await box.git('clone', '--bare', '.', origin);
  await box.git('remote', 'add', 'origin', origin);
  await box.git('clone', origin, clone);
  const there = { cwd: clone, env: { WAVE_HOME: join(box.stage, 'other-home') } };
  await box.must('up');
  const client = await temporalClient();
  const rows = async () => {
    const status = statusOf((await readSpine(client, project, 'w')) as Spine, 0);
    return Object.fromEntries(status.rows.map((row) => [row.id, row]));
  };

  await box.write(`${clone}/wave.config.json`, JSON.stringify({ project }));
  const refused = await box.spawn(['worker'], there);
  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining('"local" host')]);
  await box.git('-C', clone, 'checkout', 'wave.config.json');
  const guest = box.spawn(['worker'], there);
  await until(async () => (await sharedHosts(client, project)).length);

  // The anchor is a commit that the other clone has not seen.
  await box.commit('Later');
  await box.git('push', 'origin', 'trunk');
  await box.start('--detach');
  await until(async () => box.calls('D').length && (await rows()).C.pr);
  const isGuests = (id, run = 0) => box.calls(id)[run].cwd.includes('other-home');
  expect(['A', 'B', 'C', 'D'].map((id) => isGuests(id))).toEqual([false, true, false, true]);
  const { B, C } = await rows();
  expect([C.anchor, await box.read(B.pr)]).toEqual([B.head, expect.stringContaining(B.head)]);

  await kill(guest.pid as number);
  await kill(box.calls('D')[0].pid);
  for (const id of ['D', 'B']) {
    await until(async () => (await rows())[id].wait?.on === 'host');
    expect((await box.json('inbox')).value).toMatchObject([{ row: id, reason: 'host-silent' }]);
    await box.must('retry', 'w', id, '--reason', 'that machine is gone');
    if (id === 'D') {
      await box.must('wait', 'w');
      void box.spawn(['land', 'w']);
    }
  }
  await box.must('wait', 'w');
  expect([isGuests('D', 1), box.runs('B')]).toEqual([false, [1, 1]]);
  expect(await box.git('-C', origin, 'ls-tree', '--name-only', 'trunk')).toMatch(/^A.txt\nB.txt\nC.txt\nD.txt\n/);
}, 240_000);
