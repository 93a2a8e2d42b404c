import { dirname, isAbsolute, join } from 'node:path';
import { pushChecked } from '../../adapters/checkout/pre-push.js';
import { saveCommit } from '../../adapters/checkout/saving.js';
import { markLanded } from '../../adapters/forges/local.js';
import { adoptEdits, commitEdits, committedFiles, fastForward, indexLines } from '../../adapters/git/checkout.js';
import { baseTip, openRemote } from '../../adapters/git/remote.js';
import { isAncestor, resolveCommit, updateRefs, withRepositoryLock } from '../../adapters/git/repository.js';
import { openSource } from '../../adapters/sources/index.js';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { rememberOwnEdit } from '../../adapters/workspace/passes.js';
import type { Workspace } from '../../adapters/workspace/place.js';
import { putAway } from '../../adapters/workspace/put-away.js';
import type { SourceRef } from '../../domain/plan/row.js';
import type { Completion } from '../../domain/row/completion.js';
import type { Delivered } from './delivered.js';

export interface Finishing extends Delivered {
  source: SourceRef;
  completion: Completion;
}

/** Brings the local default branch up to origin's, unless it has commits of its own. */
async function catchUp(workspace: Workspace, base: string, to: string): Promise<boolean> {
  const { root } = workspace.place;
  const local = await resolveCommit(root, `refs/heads/${base}`);
  if (!local || !(await isAncestor(root, local, to))) return false;
  if (local !== to) await fastForward(workspace, base, local, to);
  return true;
}

/** Where there is no forge: gives Wave's edits to a tracked plan or issue a commit of their own. */
export const commitRecord = (workspace: Workspace, request: Finishing): Promise<void> =>
  // The rows of a batch finish together, and each commit goes on the last.
  oneAtATime(`record:${workspace.place.root}`, () => record(workspace, request));

/** A record commit, and the edits that it makes to its parent. */
interface Recorded {
  parent: string;
  commit: string;
  lines: string;
}

/** How often a record is made again because someone else pushed first. */
const MOST_TRIES = 5;

async function record(workspace: Workspace, request: Finishing, tries = 1): Promise<void> {
  const { job, base, source, completion, pr } = request;
  const { root, dir } = workspace.place;
  // `clearAway` does so too, but perhaps on another host.
  if (pr?.number === null) await markLanded(root, pr);
  const { row } = job.ref;
  const remote = await openRemote(root, workspace.config);
  const parent = await baseTip(workspace, base);
  const adopt = async (made: Recorded): Promise<void> => {
    if (await catchUp(workspace, base, made.parent))
      await adoptEdits(workspace, base, made.parent, made.commit, made.lines);
  };
  // A crash may have come between any row's push and its adoption, and git will not fast-forward over the edited files.
  const lastPushed = join(dirname(dir), '@records', 'last.json');
  const last = remote && (await loadJson<Recorded>(lastPushed));
  if (last && (await isAncestor(root, last.commit, parent))) await adopt(last);

  const outside = source.kind === 'plan' && isAbsolute(source.path);
  const edits = outside
    ? []
    : await openSource(root, source).completionEdits(row, completion, committedFiles(root, parent));
  const lines = await indexLines(root, edits, parent);
  if (!lines) return void (await catchUp(workspace, base, parent));
  const made = { parent, lines, commit: await commitEdits(workspace, parent, lines, `Mark ${row} done`) };
  const paths = edits.map(({ path }) => path);
  await rememberOwnEdit(workspace, parent, made.commit, paths);
  if (remote) {
    await saveJson(lastPushed, made);
    try {
      await pushChecked(workspace, remote, { branch: base, commit: made.commit, expected: parent });
    } catch (error) {
      if (tries === MOST_TRIES || (await remote.tip(base)) === parent) throw error;
      return record(workspace, request, tries + 1);
    }
  }
  await adopt(made);
}

/** Removes a landed row's worktree and branch. Returns the ref of anything there that did not land. */
export async function clearAway(workspace: Workspace, { job, branch, head, pr }: Delivered): Promise<string | null> {
  const { root, home } = workspace.place;
  if (pr?.number === null) await markLanded(home, pr);
  const uncommitted = await putAway(workspace, job.spec, branch);
  const tip = await resolveCommit(root, `refs/heads/${branch}`);
  const extra = tip && tip !== head ? await saveCommit(workspace, tip) : null;
  // After a squash, only this ref keeps the reviewed commit for `wave diff` and for rows built on it.
  await saveCommit(workspace, head, 'kept');
  await withRepositoryLock(root, () => updateRefs(root, [`delete refs/heads/${branch}`]));

  const remote = await openRemote(root, workspace.config);
  if ((await remote?.fetch(branch)) === head) await remote?.push(branch, null, head);
  if (remote) await withRepositoryLock(root, () => updateRefs(root, [`delete refs/remotes/origin/${branch}`]));
  return uncommitted ?? extra;
}
