import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { realOrSame } from '../system/files.js';
import { waveHome } from '../system/home.js';
import { pathWithin } from '../system/untrusted-files.js';
import { git } from './git.js';

// The `local` executor's commits carry a mark, so that its placeholders are known in every row that holds them.

const MARK = 'Wave-Placeholder: not for delivery';

export const asPlaceholder = (message: string): string => `${message}\n\n${MARK}`;

export async function holdsPlaceholder(root: string, head: string, before: string[]): Promise<boolean> {
  const args = ['rev-list', '-1', '--ignore-missing', `--grep=^${MARK}$`, head, '--not', ...before, '--'];
  return (await git(root, args)) !== '';
}

/** The demo's project is made to be thrown away, so its placeholders may land. */
export const isDemo = async (root: string): Promise<boolean> =>
  pathWithin(await realOrSame(join(waveHome(), 'demos')), await realpath(root)) !== null;
