import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, inject, test, vi } from 'vitest';
import { isAlive } from '../../adapters/processes/processes.js';
import { hostId } from '../../worker/home/host-id.js';
import { launch } from '../../worker/home/launch.js';
import { claim, lastHolder, stop } from '../../worker/home/slot.js';
import { until } from '../support/sandbox.js';
import { makeScratch, pidsIn } from '../support/scratch.js';

const newFolder = () => makeScratch(inject('scratch'));

test('of many racing launches, one program runs, with its arguments as given', async () => {
  const cwd = newFolder();
  const slot = join(cwd, "it's a $slot");
  const command = ['/bin/sh', '-c', 'echo "$0" >>ran; exec sleep 600', 'a b; $HOME'];
  const request = { slot, previous: null, details: {}, command, cwd, env: process.env };
  const winners = (await Promise.all(Array.from({ length: 8 }, () => launch(request)))).filter(Boolean);
  expect(winners).toHaveLength(1);

  const ran = () => readFile(join(cwd, 'ran'), 'utf8').catch(() => '');
  await until(async () => pidsIn(cwd).length === 1 && (await ran()));
  expect(await ran()).toBe('a b; $HOME\n');
  expect(pidsIn(cwd)).toEqual([winners[0].pid]);
  expect(await stop(winners[0])).toBe(true);
  expect(await isAlive(winners[0])).toBe(false);
});

test('stopping a holder leaves the processes that it started', async () => {
  const cwd = newFolder();
  const command = ['/bin/sh', '-c', 'sleep 600 & exec sleep 600'];
  const holder = await launch({ slot: join(cwd, 'slot'), previous: null, details: {}, command, cwd, env: process.env });
  await until(() => pidsIn(cwd).length === 2);
  const others = pidsIn(cwd).filter((pid) => pid !== holder.pid);
  await stop(holder);
  expect(pidsIn(cwd)).toEqual(others);
});

test('a claim made on an old view of the slot fails', async () => {
  const slot = newFolder();
  const first = await claim(slot, null, process.pid, 'first');
  await claim(slot, first, process.pid, 'second');
  expect(await claim(slot, null, process.pid, 'late')).toBeNull();
  expect((await lastHolder(slot)).details).toBe('second');
});

test('a host id is one per checkout, however many ask at once', async () => {
  vi.stubEnv('WAVE_HOME', newFolder());
  const ids = await Promise.all(Array.from({ length: 8 }, () => hostId('/code/shop')));
  expect(new Set(ids)).toEqual(new Set([await hostId('/code/shop')]));
  expect(ids[0]).toMatch(/^[a-z0-9-]+-[0-9a-f]{6}$/);
  expect(await hostId('/code/other')).not.toBe(ids[0]);
});
