import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { asUser, cachedTool } from '../tools.js';

/** The folder of an npm package, of which only `paths` are kept. */
export async function packedFiles(name: string, version: string, paths: string[]) {
  const folder = await cachedTool(`${name.replace('@', '').replace('/', '-')}-${version}`, async (cwd) => {
    const { stdout: archive } = await asUser('npm', ['pack', '--silent', `${name}@${version}`], { cwd });
    await asUser('tar', ['-xzf', archive, ...paths.map((path) => `package/${path}`)], { cwd });
    await rm(join(cwd, archive));
  });
  return join(folder, 'package');
}
