// A Worker keeps its worktree from round to round. Meanwhile the row may have been put on other rows' work, or have
// changed a package that the install copied. The Worker must see what the checks see, so the set-up then runs again.

import { join } from 'node:path';
import { setupInputs } from '../../../domain/config/setup-inputs.js';
import { outdatesSetUp } from '../../../domain/task/set-up-use.js';
import { changedFiles } from '../../git/repository.js';
import { once } from '../../system/files.js';
import type { Workspace } from '../place/place.js';
import { saveRecord, type Worktree } from '../place/record.js';
import { contentsOf, treeOf } from './images.js';
import { changesOfSetUp, runCommands, SetUpError } from './set-up.js';
import { listSlots } from './slots.js';
import { untouchedRewrites } from './staging.js';

async function hasOtherInputs({ place, config }: Workspace, { dir, synced, setUpFor }: Worktree): Promise<boolean> {
  if (!setUpFor || setUpFor === synced || !config.worktree.setup.length) return false;
  if ((await changedFiles(place.root, setUpFor, synced)).some(setupInputs(config.worktree))) return true;
  const image = (await listSlots(place.home)).find((slot) => slot.dir === dir)?.image;
  const use = image && (await contentsOf(place.home, image)).use;
  // What a set-up reads is known only in the pool.
  return !use || outdatesSetUp(use, await treeOf(place.root, setUpFor), await treeOf(place.root, synced));
}

async function isCommitted(workspace: Workspace, worktree: Worktree): Promise<boolean> {
  const { generated, rewritten } = await changesOfSetUp(workspace, worktree);
  const others = [...worktree.generated, ...worktree.copied, ...(await untouchedRewrites(worktree))];
  return [...generated, ...Object.keys(rewritten)].every((path) => others.some((other) => other.startsWith(path)));
}

/**
 * Runs the set-up again if it is outdated, but never over uncommitted work. If it fails, the Worker starts all the same,
 * since only the Worker can mend that.
 */
export async function refreshSetUp(workspace: Workspace, worktree: Worktree, key: string): Promise<void> {
  if (!(await hasOtherInputs(workspace, worktree))) return;
  const { mayRun } = await once(join(workspace.place.dir, `refresh-${worktree.id}-${key}.json`), async () => ({
    mayRun: await isCommitted(workspace, worktree),
  }));
  if (!mayRun) return;
  await runCommands(workspace, worktree, `again-${key}`).catch((error) => {
    if (!(error instanceof SetUpError)) throw error;
  });
  await saveRecord({ ...worktree, ...(await changesOfSetUp(workspace, worktree)), setUpFor: worktree.synced });
}
