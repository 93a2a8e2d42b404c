import { readdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { temporalClient } from '../support/sandbox.js';
import { createSandbox } from './support/box.js';

const config = { sandbox: undefined, executors: { default: 'custom', custom: { command: ['sh', 'agent.sh'] } } };

const planWaitingOn = (blocker) => `# Cart

| id | Waits on | state |
|---|---|---|
| W1 | ${blocker} | not started |

## W1: Round totals

Owns: cart.js

- [ ] Totals round half up
`;

const concerns = ({ findings }) =>
  findings
    .filter(({ status }) => status !== 'ok')
    .map(({ status, topic, message }) => `${status} ${topic}: ${message}`);

test('a sound set-up passes, and no service is started nor the checkout written to', async () => {
  const box = await createSandbox({ config, embedded: true, files: { 'PLAN.md': planWaitingOn(''), 'cart.js': '' } });
  const { exitCode, stdout } = await box.wave('doctor');
  expect(stdout).toMatch(/^(ok .*\n)+\nNo faults found\.$/);
  expect(stdout).toContain('PLAN.md: 1 row ready');
  expect(exitCode).toBe(0);
  // The sandbox's trial needs a place, which only its owner may enter.
  expect([readdirSync(box.home), statSync(box.home).mode & 0o777]).toEqual([
    expect.not.arrayContaining(['server']),
    0o700,
  ]);
  expect(await box.git('status', '--porcelain', '--ignored')).toBe('');
});

test('every fault is reported at once with its fix, and no secret is shown', async () => {
  const box = await createSandbox({
    embedded: true,
    files: { 'docs/plan.md': planWaitingOn('W9'), 'cart.js': '' },
    config: {
      paralel: 2,
      sandbox: { enabled: false },
      plan: { path: 'docs/plan.md' },
      executors: { default: 'claude', reviewer: 'custom', custom: { command: ['./missing-agent'] } },
    },
    env: { GITEA_TOKEN: 'dummy-gitea-token', GITHUB_TOKEN_CMD: 'exit 3', WAVE_TEMPORAL_BIN: '/no/temporal' },
  });
  const realGit = (await execa('sh', ['-c', 'command -v git'])).stdout;
  const oldGit = join(box.env.HOME, 'git');
  await box.write(oldGit, `#!/bin/sh\n[ "$1" = version ] && echo 'git version 2.9.5' || exec '${realGit}' "$@"\n`);
  await execa('chmod', ['+x', oldGit]);
  await box.write(join(box.env.HOME, '.gitconfig'), '[user]\n\tuseConfigOnly = true\n');
  box.env.PATH = `${box.env.HOME}${delimiter}${box.env.PATH}`;

  const { exitCode, value } = await box.json('doctor');
  expect(concerns(value)).toEqual(
    [
      /^fault Git: git 2\.9\.5 is too old/,
      /^fault Repository: .*git config --global user\.name/,
      /^warning Configuration: .*paralel/,
      /^fault Temporal: WAVE_TEMPORAL_BIN names \/no\/temporal/,
      /^fault Executors: .*Set models\.standard/,
      /^fault Executors: .*"\.\/missing-agent"/,
      /^fault Executors: .*Set models\.heavy/,
      /^warning Sandbox: off/,
      /^fault Credentials: GITHUB_TOKEN_CMD exited with 3/,
      /^fault Plans: docs\/plan\.md:5: row W1 waits on "W9"/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(exitCode).toBe(1);
  expect(JSON.stringify(value)).not.toContain('dummy-gitea-token');
});

test('a short retention and many worktrees are warnings; a missing namespace is a fault', async () => {
  const box = await createSandbox({ config, env: { TEMPORAL_NAMESPACE: 'forgetful' } });
  expect(concerns((await box.json('doctor')).value)).toEqual([expect.stringMatching(/^fault Temporal: .*"forgetful"/)]);

  const { workflowService } = await temporalClient();
  await workflowService.registerNamespace({
    namespace: 'forgetful',
    workflowExecutionRetentionPeriod: { seconds: 86_400 },
  });
  await box.git('worktree', 'add', '--detach', join(box.env.HOME, 'the-users-own'));
  for (let n = 0; n < 13; n++)
    await box.write(join(box.checkoutHome, 'waves/w-0123abcd', `W${n}`, 'worktree.json'), '{}');
  const { exitCode, value } = await box.json('doctor');
  expect(concerns(value)).toEqual([
    expect.stringMatching(/^warning Temporal: .* 1 day only.*--retention/),
    expect.stringMatching(/^warning Worktrees: 13 worktrees/),
  ]);
  expect(exitCode).toBe(0);
});

test('a broken configuration is a fault with its line, and the other checks still run', async () => {
  const box = await createSandbox({ embedded: true, files: { 'wave.config.json': '{\n  "parallel": "many"\n}\n' } });
  const { exitCode, value } = await box.json('doctor');
  expect(concerns(value)).toEqual([expect.stringMatching(/^fault Configuration: wave\.config\.json:2: .*parallel/)]);
  expect(value.findings.map(({ topic }) => topic)).toContain('Temporal');
  expect(exitCode).toBe(1);
});
