import { existsSync } from 'node:fs';
import { mkdir, readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../../worker/home/files.js';
import { createSandbox } from '../support/sandbox.js';
import { createWaveBox, PUBLIC } from '../support/waves.js';

test("the library's documented example runs, and then lets its process end", async () => {
  const [, example] = /## The library[\s\S]*?```js\n([\s\S]*?)```/.exec(
    await readFile(packageFile('docs/commands.md'), 'utf8'),
  );
  const box = await createWaveBox({ A: { lines: PUBLIC } });
  await mkdir(join(box.stage, 'node_modules'));
  await symlink(packageFile('.'), join(box.stage, 'node_modules/wave-runner'));
  await box.write(join(box.stage, 'example.mjs'), example);
  const { stdout } = await execa(process.execPath, [join(box.stage, 'example.mjs')], {
    cwd: box.root,
    env: box.env,
    extendEnv: false,
  });
  expect(stdout).toMatch(/^\[ '\.wave\/waves\/.*\/prs\/A\.md' \]$/);
});

test("bash completes commands, flags and waves' names, and runs no file's name", async () => {
  const waves = ['cart.md', 'cart/prs/W1.md', '_archive/coupons.md', '$(touch ran).md'];
  const box = await createSandbox({
    embedded: true,
    files: Object.fromEntries(waves.map((file) => [`.wave/waves/${file}`, ''])),
  });
  const { stdout: script } = await box.wave('completion', '/bin/bash');
  const offers = async (...words: string[]) => {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is bash
    const press = 'COMP_WORDS=(wave "$@"); COMP_CWORD=$#; _wave; echo "${COMPREPLY[*]}"';
    return (await execa('bash', ['-c', `${script}\n${press}`, 'bash', ...words], { cwd: join(box.root, '.wave') }))
      .stdout;
  };
  expect(await offers('sta')).toBe('start status');
  expect(await offers('start', 'PLAN.md', '--d')).toBe('--detach --dry-run');
  expect(await offers('logs', 'cart', 'W1', '--f')).toBe('--follow');
  expect(await offers('approve', '')).toBe('cart coupons');
  expect(existsSync(join(box.root, '.wave/ran'))).toBe(false);
  expect(await box.wave('completion', 'csh')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('bash, zsh or fish'),
  });
});
