import { keptRef, saveCommit } from '../../adapters/checkout/saving.js';
import { markLanded } from '../../adapters/forges/local.js';
import { openRemote } from '../../adapters/git/remote.js';
import { resolveCommit, updateRefs, withRepositoryLock } from '../../adapters/git/repository.js';
import type { Workspace } from '../../adapters/workspace/place.js';
import { putAway } from '../../adapters/workspace/put-away.js';
import type { Delivered } from './delivered.js';

/** Removes a landed row's worktree and branch. Returns the ref of anything there that did not land. */
export async function clearAway(workspace: Workspace, { job, branch, head, pr }: Delivered): Promise<string | null> {
  const { root, home } = workspace.place;
  if (pr?.number === null) await markLanded(home, pr);
  const uncommitted = await putAway(workspace, job.spec, branch);
  const tip = await resolveCommit(root, `refs/heads/${branch}`);
  const extra = tip && tip !== head ? await saveCommit(workspace, tip) : null;
  // After a squash, only this ref keeps the reviewed commit for `wave diff` and for rows built on it.
  const keep = `update ${keptRef(workspace, head)} ${head}`;
  await withRepositoryLock(root, () => updateRefs(root, [keep, `delete refs/heads/${branch}`]));

  const remote = await openRemote(root, workspace.config);
  if ((await remote?.fetch(branch)) === head) await remote?.push(branch, null, head);
  if (remote) await withRepositoryLock(root, () => updateRefs(root, [`delete refs/remotes/origin/${branch}`]));
  return uncommitted ?? extra;
}
