import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { git, startGitApart } from '../../../adapters/git/git.js';
import { processIdentity } from '../../../adapters/processes/processes.js';
import { WaveError } from '../../../domain/base/errors.js';
import { createSandbox, until } from '../../support/sandbox.js';

test('when the process that starts git is killed, its git is ended, and the next try works', async () => {
  const box = await createSandbox({ embedded: true });
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  startGitApart(box.root);
  const pids = join(box.root, 'pids');
  const hang = 'echo $$ $(ps -o ppid= -p $PPID) > draft; mv draft pids; sleep 600';

  const failure = git(box.root, ['-c', `alias.hang=!${hang}`, 'hang']).catch((error) => error);
  await until(() => existsSync(pids));
  const [shell, starter] = readFileSync(pids, 'utf8').split(' ').map(Number);
  expect(execFileSync('ps', ['-ww', '-o', 'args=', '-p', `${starter}`], { encoding: 'utf8' })).toContain('starter.js');
  process.kill(starter, 'SIGKILL');

  expect((await failure).message).toBe('git hang failed: the process that started it was killed');
  // Any other error is tried again.
  expect(await failure).not.toBeInstanceOf(WaveError);
  expect(await processIdentity(shell)).toBeNull();
  expect(await git(box.root, ['branch', '--show-current'])).toBe(await box.git('branch', '--show-current'));
});
