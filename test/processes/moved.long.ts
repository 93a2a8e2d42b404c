import { cpSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { until } from '../support/sandbox.js';
import { createWaveBox, gate } from '../support/waves.js';

test('a wave goes on when its folder is renamed under a running agent; a copy and a new clone are other projects', async () => {
  const commits = `${gate('go')}; git add --all && git commit --quiet --message 'By the agent' && touch "$STAGE/committed"`;
  const box = await createWaveBox({ A: { worker: [{ sh: commits }] }, B: { waitsOn: 'A' } });
  const [moved, copy] = [join(box.root, '..', 'new name'), join(box.root, '..', 'copy')];
  const at = async (cwd: string, ...args: string[]) =>
    JSON.parse((await box.spawn([...args, '--json'], { cwd })).stdout);
  const following = box.start();
  await until(() => box.calls('A').length);
  const before = await box.workerPid();

  cpSync(box.root, copy, { recursive: true });
  renameSync(box.root, moved);
  expect(await at(moved, 'status')).toMatchObject({ name: 'w', rows: [{ active: true }, {}] });
  await until(async () => ![null, before].includes(await box.workerPid()));
  expect((await at(copy, 'up')).workerPid).not.toBe(await box.workerPid());
  expect((await at(copy, 'status')).error).toContain('No wave is open');

  box.open('go');
  expect((await following).value).toMatchObject({ finished: true, crashes: [] });
  expect([box.runs('A'), box.runs('B'), existsSync(join(box.stage, 'committed'))]).toEqual([[1, 1], [1, 1], true]);
  expect(existsSync(box.root)).toBe(false);

  await box.spawn(['land'], { cwd: moved });
  expect((await at(moved, 'wait')).rows.map(({ state }) => state)).toEqual(['landed', 'landed']);
  expect([moved, copy].map((root) => existsSync(join(root, 'B.txt')))).toEqual([true, false]);

  await execa('git', ['clone', '--quiet', moved, box.root], { env: box.env, extendEnv: false });
  expect((await at(box.root, 'status')).error).toContain('No wave is open');
  expect((await at(moved, 'status')).name).toBe('w');
});
