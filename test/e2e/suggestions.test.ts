import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openProject } from '../../adapters/project/project.js';
import { suggestKeys } from '../../client/doctor/suggestions.js';
import { createSandbox } from '../support/sandbox.js';

const executors = { default: 'custom', custom: { command: ['sh', 'agent.sh'] } };
const files = {
  'package.json': '{ "scripts": { "test": "node --test" } }',
  'package-lock.json': '{}',
  'CHANGELOG.md': '',
};

const keysOf = (value, path = ''): string[] =>
  typeof value === 'object' && !Array.isArray(value)
    ? Object.entries(value).flatMap(([key, inner]) => keysOf(inner, path ? `${path}.${key}` : key))
    : [path];
const suggestedFor = async (config: object) =>
  suggestKeys(await openProject((await createSandbox({ embedded: true, files, config })).root));

test('a configuration of 0.1.0 is told each key that init now adds, with its value', async () => {
  const box = await createSandbox({ embedded: true, files });
  // No request goes there: init knows this forge by name, and doctor is not run.
  await box.git('remote', 'add', 'origin', 'https://github.com/acme/shop.git');
  await box.wave('init');
  const today = JSON.parse(await box.read('wave.config.json'));
  expect(await suggestKeys(await openProject(box.root))).toEqual([]);

  const { models, verify, worktree, host } = today;
  const released = {
    host: { kind: host.kind, ci: host.ci },
    executors: today.executors,
    models,
    worktree: { setup: worktree.setup },
    verify,
  };
  await box.write('wave.config.json', JSON.stringify(released));
  const suggestions = await suggestKeys(await openProject(box.root));
  const added = keysOf(today).filter((key) => !keysOf(released).includes(key));
  expect(suggestions.map(({ key }) => key).sort()).toEqual(added.sort());
  // Init leaves the sandbox off where it cannot try an agent in it.
  for (const { key, value } of suggestions.filter(({ key }) => key !== 'sandbox.enabled'))
    expect(today).toHaveProperty(key, value);
});

test('doctor prints them apart from its findings, and still exits 0', async () => {
  const box = await createSandbox({ embedded: true, config: { executors } });
  const { exitCode, stdout } = await box.wave('doctor');
  expect(stdout).toMatch(/lacks them\.\n {2}integrate: true\n[\s\S]*\n\nNo faults found\.$/);
  expect(exitCode).toBe(0);
  const { value } = await box.json('doctor');
  expect(value.suggestions).toContainEqual({ key: 'review.protected', value: [], why: expect.any(String) });
  expect(value.findings.filter(({ status }) => status !== 'ok')).toEqual([]);

  await rm(join(box.root, 'wave.config.json'));
  expect((await box.json('doctor')).value.suggestions).toEqual([]);
});

test("a key that is set, even to false, is not suggested, nor reuse for a set-up of the user's own", async () => {
  const suggestions = await suggestedFor({
    integrate: false,
    sandbox: { enabled: false },
    gates: { publicApi: 'before-pr' },
    review: { protected: ['infra/'], proveTests: false },
    worktree: { setup: ['npm ci', 'make generated'] },
    sharedFiles: ['CHANGELOG.md'],
  });
  expect(suggestions).toEqual([]);
});

test("the changelog is added to the user's own list of shared files", async () => {
  expect(await suggestedFor({ sharedFiles: ['schema.sql'] })).toContainEqual(
    expect.objectContaining({ key: 'sharedFiles', value: ['schema.sql', { path: 'CHANGELOG.md', merge: 'union' }] }),
  );
});
