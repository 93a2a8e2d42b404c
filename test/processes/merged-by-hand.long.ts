import { expect, onTestFinished, test } from 'vitest';
import { createForgeBox } from '../scenarios/support/box.js';
import { giteaRepository } from '../support/hosted/gitea.js';
import { UNCONTAINED, until } from '../support/sandbox.js';
import { statesOf } from '../support/waves.js';

test('PRs that are merged by hand land the rows that they hold, in each of two repositories', async () => {
  const [shop, api] = await Promise.all([giteaRepository(), giteaRepository()]);
  onTestFinished(api.stop);
  const host = { ci: 'none', pollSeconds: 1 };
  const box = await createForgeBox(shop, { A: {}, B: { waitsOn: 'A' }, X: { lines: ['Repo: ../api'] } }, { host });
  await box.git('init', '--initial-branch=trunk', '../api');
  await box.write('../api/wave.config.json', JSON.stringify({ ...UNCONTAINED, host: { ...api.host, ...host } }));
  for (const args of [
    ['add', '.'],
    ['commit', '-m', 'Start'],
    ['remote', 'add', 'origin', api.cloneUrl],
    ['push', api.pushUrl, 'trunk'],
  ])
    await box.git('-C', '../api', ...args);
  await api.awaitFirstPush?.();

  await box.start();
  // A's PR has the same number.
  await api.mergeByHand(await box.prOf('X'), 'merge');
  await until(async () => (await box.row('X')).landed);
  expect(statesOf(await box.status())).toEqual({ A: 'pr-created', B: 'pr-created', X: 'landed' });
  await shop.mergeByHand(await box.prOf('B'), 'squash');
  await until(async () => (await box.row('A')).landed);
  await box.must('close', 'w');
  for (const forge of [shop, api])
    expect(forge.git('for-each-ref', '--format=%(refname)', 'refs/heads')).toBe('refs/heads/trunk');
});
