// Which checkout a person means by the folder in which they type a command.

import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { sep } from 'node:path';
import { listWorktrees } from '../../adapters/git/branch-use.js';
import { findRoot } from '../../adapters/project/project.js';
import { checkoutsFolder, rootOfCheckout } from '../../adapters/system/checkout-identity.js';
import { pathWithin } from '../../adapters/system/untrusted-files.js';
import { livingHolder } from '../../worker/home/slot.js';
import { hasHadWorker, workerSlot } from '../../worker/home/worker-slot.js';
import { isInsideRun } from './operator.js';

/**
 * The top of the checkout that holds the current folder. A row's worktree or a probe stands for the checkout that it
 * was made for. That is read from its path, since an agent may have written any file in it.
 */
export async function currentCheckout(): Promise<string> {
  const folder = await realpath(checkoutsFolder()).catch(() => null);
  const [name] = (folder && !isInsideRun() && pathWithin(folder, process.cwd())?.split(sep)) || [];
  return findRoot((name && rootOfCheckout(name)) || process.cwd());
}

/** Each git worktree of a repository has waves of its own. One that has never had any stands for one that has. */
export async function checkoutWithWaves(root: string): Promise<string> {
  if (isInsideRun() || (await hasHadWorker(root))) return root;
  let resting: string | undefined;
  for (const { path } of await listWorktrees(root)) {
    if (!existsSync(path) || !(await hasHadWorker(path))) continue;
    if (await livingHolder(workerSlot(path))) return path;
    resting ??= path;
  }
  return resting ?? root;
}
