// Kills at moments too short for chance to find in a quick run.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { processIdentity } from '../../adapters/processes/processes.js';
import { createWaveBox } from '../scenarios/support/box.js';
import { until } from '../support/sandbox.js';
import { kill } from '../support/waves.js';

test('what a killed preflight, commit or close was running is ended or finished', async () => {
  const box = await createWaveBox({ A: {} }, { apart: true });
  const at = (name: string) => join(box.stage, name);
  const hangOnce = (name: string) => `[ -e ${at(name)} ] || { echo $$ > ${at(name)}; exec sleep 999; }`;
  const hanging = (name: string) => until(() => existsSync(at(name)) && Number(readFileSync(at(name), 'utf8')));
  const hook = async (name: string, script: string) => {
    await box.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`);
    chmodSync(join(box.root, '.git/hooks', name), 0o755);
  };
  await box.configure({ verify: { profiles: [{ commands: [hangOnce('check')] }] } });
  // The start tries the hook too, with nothing staged.
  await hook('pre-commit', `git diff --cached --quiet || ${hangOnce('commit')}`);
  await hook('reference-transaction', `[ ! -e ${at('closing')} ] || ${hangOnce('sweep')}`);

  const killed = box.spawn(['start', 'PLAN.md', '--yes']);
  const check = await hanging('check');
  await kill(killed.pid as number);

  const started = box.start('--land');
  const commit = await hanging('commit');
  await kill((await box.workerPid()) as number);
  expect((await started).value.rows[0].state).toBe('landed');

  box.open('closing');
  const closed = box.must('close');
  const sweep = await hanging('sweep');
  await kill((await box.workerPid()) as number);
  await closed;

  expect(await Promise.all([check, commit, sweep].map(processIdentity))).toEqual([null, null, null]);
  expect((await box.git('worktree', 'list')).split('\n')).toHaveLength(1);
  expect(await box.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/trunk');
});
