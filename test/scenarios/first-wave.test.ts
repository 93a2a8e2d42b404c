import { existsSync } from 'node:fs';
import { chmod, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { giteaRepository } from '../support/hosted/gitea.js';
import type { Sandbox } from '../support/sandbox.js';
import { onTerminal } from '../support/terminal.js';
import { createForgeBox, createSandbox } from './support/box.js';

const TODO = '- [ ] Oil the hinges\n';
const has = ({ root }: Sandbox, path: string) => existsSync(join(root, path));

/** A project with no configuration. Its agent is only ever found, and fails if it is run. */
async function newcomer(files: Record<string, string> = {}) {
  const box = await createSandbox({ files });
  const bin = join(box.env.HOME, 'bin');
  await box.write(join(bin, 'claude'), '#!/bin/sh\nexit 1\n');
  await chmod(join(bin, 'claude'), 0o755);
  box.env.PATH = `${bin}${delimiter}${box.env.PATH}`;
  return box;
}

test("init writes its sample only where there are no tasks, and the sample gives way to the user's own", async () => {
  const box = await newcomer({ 'TODO.md': TODO });
  const titles = async () => (await box.json('plan')).value.rows.map(({ title }) => title);
  expect((await box.wave('init')).stdout).toMatch(/Found tasks of yours in TODO\.md.*wave start TODO\.md/s);
  expect(has(box, 'PLAN.md')).toBe(false);

  await rm(join(box.root, 'TODO.md'));
  expect((await box.wave('init')).stdout).toContain('wave plan PLAN.md');
  expect(await titles()).toHaveLength(2);
  await box.write('TODO.md', TODO);
  const { stderr } = await box.wave('start');
  expect([stderr.includes('Oil the hinges'), stderr.includes('W1')], stderr).toEqual([true, false]);

  await box.write('TODO.md', 'The hinges squeak.\n');
  expect(await box.wave('start', '--yes')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('wave prepare TODO.md'),
  });
  await box.write('PLAN.md', (await box.read('PLAN.md')).replace('Explain how to build and test', 'Mine'));
  expect(await titles()).toContain('Mine');
});

test('with no configuration, start runs init first on a terminal, and only there', async () => {
  const box = await newcomer({ 'TODO.md': TODO, 'package.json': '{ "scripts": { "test": "node --test" } }' });
  expect((await box.wave('start')).exitCode).toBe(2);
  expect(has(box, 'wave.config.json')).toBe(false);

  const { exitCode, screen } = await onTerminal(box, ['start'], 'Start it?', 'n');
  expect(screen).toMatch(/Wrote wave\.config\.json.*npm (run )?test.*Oil the hinges.*Start it\?/s);
  expect(exitCode).toBe(2);
  expect(await box.git('status', '--porcelain')).toBe('?? wave.config.json');
  expect((await box.json('list')).value).toEqual([]);
});

test("a label or a number means the issues of origin's Gitea, with no configuration or one that names no store", async () => {
  const forge = await giteaRepository();
  const box = await createForgeBox(forge, {});
  const id = await forge.addIssue({ title: 'Oil the hinges', body: 'They squeak.', labels: ['agent'] });
  await rm(join(box.root, 'wave.config.json'));
  const tokenless = await box.run(['plan', `#${id}`], { env: { GITEA_TOKEN: undefined } });
  expect(tokenless.stderr).toContain('GITEA_TOKEN');
  expect((await box.wave('start', '--label', 'agent', '--executor', 'local')).stderr).toMatch(
    /Oil the hinges.*Pass --yes/s,
  );
  expect(JSON.parse(await box.read('wave.config.json'))).toMatchObject({ store: { kind: 'gitea' } });

  await box.configure({ store: { kind: 'markdown' } });
  expect((await box.wave('plan', '--label', 'agent')).stderr).toContain('There are no issues in .scratch');
  await box.configure();
  await box.must('create', `#${id}`, '--name', 'w');
  const { value, stderr } = await box.json('start', 'w', '--yes');
  expect([value.rows[0].state, stderr]).toEqual(['pr-created', expect.stringContaining('Nothing is pushed')]);
  expect((await forge.issue(id)).labels).toContain('wave/in-review');
});

test('init --try runs and times the set-up and the checks that it found', async () => {
  const lock = '{ "lockfileVersion": 3, "packages": {} }';
  const box = await newcomer({ 'package.json': '{ "scripts": { "test": "node --test" } }', 'package-lock.json': lock });
  Object.assign(box.env, {
    npm_config_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  });
  const { exitCode, stdout } = await box.wave('init', '--try');
  expect([exitCode, stdout]).toEqual([
    0,
    expect.stringMatching(/^ok +Set-up +\d+\.\d s {2}npm ci\nok +Check +\d+\.\d s {2}npm test$/m),
  ]);
});
