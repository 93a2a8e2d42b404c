import { dirname, isAbsolute, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findBranchUse } from '../../adapters/git/branch-use.js';
import { isAncestor, resolveCommit } from '../../adapters/git/repository.js';
import { markLanded } from '../../adapters/project/local-pull-requests.js';
import { openSource } from '../../adapters/sources/index.js';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { rememberOwnEdit } from '../../adapters/worktrees/check/passes.js';
import { pushChecked } from '../../adapters/worktrees/check/pre-push.js';
import { refuseSecrets } from '../../adapters/worktrees/check/refuse-secrets.js';
import {
  adoptEdits,
  commitEdits,
  committedFiles,
  fastForward,
  indexLines,
} from '../../adapters/worktrees/merge/checkout.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { baseTip, openRemote } from '../../adapters/worktrees/place/remote.js';
import type { Completion } from '../../domain/row/completion.js';
import { someFiles } from '../../domain/task/evidence.js';
import type { FileEdit, Snapshot, SourceRef } from '../../domain/task/plan-row.js';
import { clearAway } from './clear-away.js';
import type { Delivered } from './delivered.js';

// Where there is no forge, Wave's edits to a tracked plan or issue get a commit of their own.

export interface Finishing extends Delivered {
  source: SourceRef;
  completion: Completion;
}

/**
 * Brings the local default branch up to origin's, unless the branch has commits of its own or is being rebased or
 * merged.
 */
async function catchUp(workspace: Workspace, base: string, to: string): Promise<boolean> {
  const { root } = workspace.place;
  const local = await resolveCommit(root, `refs/heads/${base}`);
  if (!local || !(await isAncestor(root, local, to))) return false;
  // The user's next pull will bring the commits.
  if ((await openRemote(root, workspace.config)) && (await findBranchUse(root, base))?.operation) return false;
  if (local !== to) await fastForward(workspace, base, local, to);
  return true;
}

/** By wave, the rows that wait for the next commit. */
const gathering = new Map<string, { requests: Finishing[]; recorded: Promise<void> }>();

/** How long a record commit waits for one more row of the batch, and how many times at most. */
const [LINGER_MS, MOST_LINGERS] = [100, 20];

async function awaitOthers(requests: readonly Finishing[]): Promise<void> {
  for (let [seen, lingers] = [0, 0]; seen < requests.length && lingers < MOST_LINGERS; lingers++) {
    seen = requests.length;
    await sleep(LINGER_MS);
  }
}

/** Commits a row's record. Rows of a batch that finish within moments of each other share one commit. */
export function commitRecord(workspace: Workspace, request: Finishing): Promise<void> {
  const { place } = workspace;
  const key = dirname(place.dir);
  const requests = gathering.get(key)?.requests ?? [];
  requests.push(request);
  const recorded =
    gathering.get(key)?.recorded ??
    oneAtATime(`record:${place.root}`, async () => {
      await awaitOthers(requests);
      gathering.delete(key);
      return record(workspace, request.base, requests);
    });
  gathering.set(key, { requests, recorded });
  return recorded;
}

/** Each row's edits are made to the files as the one before left them. A row that is recorded already has none. */
async function editsFor(
  root: string,
  parent: string,
  requests: Finishing[],
): Promise<{ edits: FileEdit[]; rows: string[] }> {
  const rows = new Set<string>();
  const [edited, committed] = [new Map<string, string | null>(), committedFiles(root, parent)];
  const files: Snapshot = {
    read: async (path) => (edited.has(path) ? (edited.get(path) ?? null) : committed.read(path)),
  };
  for (const { job, source, completion } of requests) {
    if (source.kind === 'plan' && isAbsolute(source.path)) continue;
    for (const { path, text } of await openSource(root, source).completionEdits(job.ref.row, completion, files)) {
      edited.set(path, text);
      rows.add(job.ref.row);
    }
  }
  return { edits: [...edited].map(([path, text]) => ({ path, text })), rows: [...rows] };
}

/** A record commit, and the edits that it makes to its parent. */
interface Recorded {
  parent: string;
  commit: string;
  lines: string;
}

/** How often a record is made again because someone else pushed first. */
const MOST_TRIES = 5;

async function record(workspace: Workspace, base: string, requests: Finishing[], tries = 1): Promise<void> {
  const { root, dir } = workspace.place;
  // `clearAway` marks the PR too, but may run on another host.
  for (const { pr } of requests) if (pr?.number === null) await markLanded(root, pr);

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

  const { edits, rows } = await editsFor(root, parent, requests);
  const lines = await indexLines(root, edits, parent);
  if (!lines) return void (await catchUp(workspace, base, parent));
  const made = { parent, lines, commit: await commitEdits(workspace, parent, lines, `Mark ${someFiles(rows)} done`) };
  const paths = edits.map(({ path }) => path);
  await rememberOwnEdit(workspace, parent, made.commit, paths);
  // Agents' text in the record is already masked. Anything else that looks like a secret was written there by a person.
  const departure = { base, vetted: [made.commit] };
  if (!remote) await refuseSecrets(workspace, { ...departure, head: made.commit });
  else {
    await saveJson(lastPushed, made);
    try {
      await pushChecked(workspace, remote, { branch: base, commit: made.commit, expected: parent, ...departure });
    } catch (error) {
      if (tries === MOST_TRIES || (await remote.tip(base)) === parent) throw error;
      return record(workspace, base, requests, tries + 1);
    }
  }
  await adopt(made);
}

/**
 * Does all of a landed row's last steps in one activity, for a row whose source and repository are in this checkout.
 */
export async function finishLocally(workspace: Workspace, request: Finishing): Promise<string | null> {
  await openSource(workspace.place.root, request.source).complete(workspace.ref.row, request.completion);
  await commitRecord(workspace, request);
  return clearAway(workspace, request);
}
