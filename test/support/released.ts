import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../worker/files.js';
import { cachedTool } from './tools.js';

/** The commit of each release. What its users stored must open with every later build. */
export const RELEASES = { '0.1.0': '8979315' };

/** The folder of a release, built once from git's history, with this checkout's dependencies. */
export async function releasedBuild(version: keyof typeof RELEASES = '0.1.0') {
  const root = packageFile('.');
  return cachedTool(
    `wave-${version}`,
    async (folder) => {
      await execa('git', ['archive', RELEASES[version]], { cwd: root }).pipe('tar', ['-x'], { cwd: folder });
      await execa('npm', ['run', 'build'], { cwd: folder });
    },
    join(root, '.cache'),
  );
}
