import { mkdir, symlink } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { builtFile } from '../../worker/home/files.js';
import type { Sandbox } from './sandbox.js';

/** The text of each `sh` block of a page. */
export const shellBlocks = (page: string) => [...page.matchAll(/^```sh\n([\s\S]*?)^```$/gm)].map(([, text]) => text);

/** The sandbox's environment, for a shell in which `wave` is the built CLI. */
export async function withWaveOnPath({ env }: Sandbox) {
  const bin = join(env.HOME, 'bin');
  await mkdir(bin);
  await symlink(builtFile('client/cli/main.js'), join(bin, 'wave'));
  return { ...env, PATH: [bin, dirname(process.execPath), env.PATH].join(delimiter) };
}
