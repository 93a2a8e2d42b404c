import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { git, runGit, startGitApart } from '../../../adapters/git/git.js';
import { readObjects } from '../../../adapters/git/objects.js';
import { processIdentity } from '../../../adapters/processes/processes.js';
import { WaveError } from '../../../domain/base/errors.js';
import { createSandbox, until } from '../../support/sandbox.js';

test('when the process that starts git is killed, its git is ended, and the next try works', async () => {
  const box = await createSandbox({ embedded: true });
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  startGitApart();
  const pids = join(box.root, 'pids');
  const hang = 'echo $$ $(ps -o ppid= -p $PPID) > draft; mv draft pids; sleep 600';

  const failure = git(box.root, ['-c', `alias.hang=!${hang}`, 'hang']).catch((error) => error);
  await until(() => existsSync(pids));
  const [shell, starter] = readFileSync(pids, 'utf8').split(' ').map(Number);
  expect(execFileSync('ps', ['-ww', '-o', 'args=', '-p', `${starter}`], { encoding: 'utf8' })).toBe('/bin/sh -s\n');
  process.kill(starter, 'SIGKILL');

  expect((await failure).message).toBe('git hang failed: the process that started it was killed');
  // Any other error is tried again.
  expect(await failure).not.toBeInstanceOf(WaveError);
  expect(await processIdentity(shell)).toBeNull();
  expect(await git(box.root, ['branch', '--show-current'])).toBe(await box.git('branch', '--show-current'));
});

const AWKWARD = [
  'it\'s "$(touch ran)" `touch ran`',
  'a\\0101 \\c \\\\n %s %b',
  '\n\ntwo\r\n',
  'é 字 🙂 \u0081\u0088',
  '-',
  '*',
  '',
];

test('arguments, variables and input reach git as they are', async () => {
  const { root } = await createSandbox({ embedded: true });
  startGitApart();
  const echo = (script, ...args) => ['-c', `alias.echo=!f() { ${script}; }; f`, 'echo', ...args];
  for (const text of AWKWARD) {
    const options = { env: { TEXT: text }, input: `${text}\0${text}\u00001` };
    const { stdout } = await runGit(root, echo('printf "%s|%s|" "$1" "$TEXT"; cat', text), options);
    expect(stdout).toBe(`${text}|${text}|${options.input}`);
  }
  // Nothing of one command is left for the next in the same shell.
  expect(await git(root, echo('echo "[$TEXT]"; cat'))).toBe('[]');
  expect(existsSync(join(root, 'ran'))).toBe(false);
  await expect(git(root, ['log', 'a\0b'])).rejects.toThrow('NUL');
  const long = 'é'.repeat(2 ** 20);
  expect((await git(root, echo('cat'), { input: long })) === long).toBe(true);
});

test('a missing folder, a killed git and a time-out are failures, and no answer', async () => {
  const { root } = await createSandbox({ embedded: true });
  startGitApart();
  await expect(runGit(join(root, 'gone'), ['status'], { expect: [1, 2, 128] })).rejects.toThrow('gone');
  const killed = await git(root, ['-c', 'alias.die=!kill -9 $PPID', 'die']).catch((error) => error);
  expect(killed.message).toMatch(/^git die failed: it was ended by signal 9/);
  expect(killed).not.toBeInstanceOf(WaveError);
  await expect(git(root, ['-c', 'alias.hang=!sleep 600', 'hang'], { minutes: 0.005 })).rejects.toThrow(
    'did not finish',
  );
  await expect(git(root, ['merge', 'nothing'], { uninterruptible: true })).rejects.toThrow(
    'not something we can merge',
  );
  expect(await git(root, ['rev-parse', '--is-inside-work-tree'])).toBe('true');
});

test("an object's bytes come through a shell unchanged, and a missing object is an error that spoils no later call", async () => {
  const box = await createSandbox();
  const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 256));
  writeFileSync(join(box.root, 'binary'), bytes);
  const id = await box.git('hash-object', '-w', 'binary');
  await expect(readObjects(box.root, ['1'.repeat(40), id], () => {})).rejects.toThrow('lacks the object 1111');

  const pieces: Buffer[] = [];
  await readObjects(box.root, [id, id], (_, piece) => pieces.push(piece));
  expect(pieces.map((piece) => piece.subarray(0, -1).equals(bytes))).toEqual([true, true]);
});
