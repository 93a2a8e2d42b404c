import { readFile, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, inject, test } from 'vitest';
import { builtFile } from '../../worker/home/files.js';
import { until } from '../support/sandbox.js';
import { makeScratch } from '../support/scratch.js';

function runScript(script, PATH) {
  const source = `const { keepAwake } = await import(${JSON.stringify(builtFile('adapters/system/keep-awake.js'))}); ${script}`;
  return execa(process.execPath, ['--input-type=module', '--eval', source], { env: { PATH }, reject: false });
}

test('holds share one inhibitor, which ends with the last release or with the process', async () => {
  const bin = makeScratch(inject('scratch'));
  const standIn = `#!/bin/sh\necho hold >>"${bin}/log"; cat; echo release >>"${bin}/log"\n`;
  for (const name of ['caffeinate', 'systemd-inhibit']) await writeFile(join(bin, name), standIn, { mode: 0o755 });
  const logIs = (text) => until(async () => (await readFile(join(bin, 'log'), 'utf8').catch(() => '')) === text);

  const holder = runScript(
    `const [a, b] = [keepAwake(), keepAwake()];
     a(); a();
     const steps = [b, keepAwake];
     process.stdin.on('data', () => steps.shift()());`,
    `${bin}${delimiter}${process.env.PATH}`,
  );
  await logIs('hold\n');
  holder.stdin.write('\n');
  await logIs('hold\nrelease\n');
  holder.stdin.write('\n');
  await logIs('hold\nrelease\nhold\n');
  holder.kill('SIGKILL');
  expect(await logIs('hold\nrelease\nhold\nrelease\n')).toBe(true);
});

test('a system with no inhibitor is no failure', async () => {
  expect(await runScript('keepAwake()()', makeScratch(inject('scratch')))).toMatchObject({ exitCode: 0, stderr: '' });
});
