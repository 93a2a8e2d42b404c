import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { runGit } from '../../../git/git.js';
import { waveHome } from '../../../system/home.js';
import { isInAny } from '../../../system/untrusted-files.js';

/** A path with its links followed, as far as it exists. */
export const realPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));

/** Whether an absolute path is in the user's working tree. Git's folder and Wave's own may lie there, and are not. */
export function isInUserCheckout(root: string, path: string): boolean {
  const real = realPath(path);
  return isInAny([root], real) && !isInAny([join(root, '.git'), realPath(waveHome())], real);
}

/** As `isInUserCheckout`, but false for one ignored file that is no program, such as `.env`: that holds none of the sources. */
export async function leadsToSources(root: string, path: string): Promise<boolean> {
  if (!isInUserCheckout(root, path)) return false;
  const stats = existsSync(path) ? statSync(path) : null;
  if (stats && (!stats.isFile() || stats.mode & 0o111)) return true;
  return (await runGit(root, ['check-ignore', '--', realPath(path)], { expect: [1, 128] })).exitCode !== 0;
}
