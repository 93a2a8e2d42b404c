import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../../worker/home/files.js';
import { createSandbox } from '../support/sandbox.js';
import { shellBlocks, withWaveOnPath } from '../support/typed.js';

const tutorial = readFileSync(packageFile('docs/tutorial.md'), 'utf8');

test("the tutorial's commands land its three tasks, and print what it shows", async () => {
  const box = await createSandbox({
    embedded: true,
    env: { npm_config_offline: 'true', npm_config_update_notifier: 'false' },
  });
  // The install needs a registry, so `npm run check-package` runs it.
  const [install, ...blocks] = shellBlocks(tutorial);
  expect(install).toMatch(/^npm install .*\n$/);

  const { stdout } = await execa('sh', ['-ec', blocks.join('')], {
    cwd: box.env.HOME,
    env: await withWaveOnPath(box),
    extendEnv: false,
    stdin: 'ignore',
  });

  const shown = [...tutorial.matchAll(/^```text\n([\s\S]*?)\n```$/gm)].map(([, text]) => text);
  expect(shown).not.toEqual([]);
  for (const text of shown) expect(stdout).toContain(text);
  const shop = (...args: string[]) => box.git('-C', join(box.env.HOME, 'shop'), ...args);
  expect((await shop('log', '--merges', '--format=%s', 'main')).split('\n')).toHaveLength(3);
  expect(await shop('status', '--porcelain')).toBe('');
});
