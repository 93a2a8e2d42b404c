import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../worker/home/files.js';
import { cachedTool } from './tools.js';

/** The commit of each release, and the format that it wrote. What its users stored must open with every later build. */
export const RELEASES = {
  '0.1.0': { commit: '8979315', format: 1 },
  '0.2.0': { commit: '81f130a', format: 2 },
};
export type Release = keyof typeof RELEASES;

/** The folder of a release, built once from git's history, with this checkout's dependencies. */
export async function releasedBuild(version: Release) {
  const root = packageFile('.');
  return cachedTool(
    `wave-${version}`,
    async (folder) => {
      await execa('git', ['archive', RELEASES[version].commit], { cwd: root }).pipe('tar', ['-x'], { cwd: folder });
      // The build of 0.2.0 keeps a scratch folder there. Packages are still found in the checkout above.
      await mkdir(join(folder, 'node_modules'));
      const run = execa({ cwd: folder, preferLocal: true });
      await run('tsc', ['--noCheck', '--declaration', 'false']);
      await run('node', ['scripts/finish-build.mjs']);
    },
    join(root, '.cache'),
  );
}
