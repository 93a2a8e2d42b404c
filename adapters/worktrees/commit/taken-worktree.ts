import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { loadJson, saveJson } from '../../system/files.js';
import { commitFiles, saveFromWorktree } from '../make/saving.js';
import type { RowFiles } from '../make/staging.js';
import { gitIn } from '../make/worktree-git.js';
import { ensurePrepared, findWorktree, releaseWorktree } from '../make/worktrees.js';
import { mergeTrees } from '../merge/merge.js';
import type { GitWorkspace, RowPaths, Workspace } from '../place/place.js';
import { isPooled, isTaken, loadRecord, takenMarker, type Worktree } from '../place/record.js';
import { markStart } from './left-out.js';

// `wave take` hands a row's worktree to a person, whose editor may save into the folder long after they have handed it
// back. So a taken folder is never worked in again: the row goes on in a new one.

/** A file that names a commit of what was left uncommitted in a taken folder, until the next worktree has it. */
const carriedPath = ({ worktree }: RowPaths): string => `${worktree}.carried.json`;

export const hasCarriedFiles = (place: RowPaths): boolean => existsSync(carriedPath(place));

/** Forgets the carried files. Their commit stays on its saved ref. */
export const dropCarriedFiles = (place: RowPaths): Promise<void> => rm(carriedPath(place), { force: true });

/** The row's worktree, set up, with whatever was carried out of the last one. */
export async function ensureRowWorktree(workspace: Workspace, branch: string, key: string): Promise<Worktree> {
  const { place } = workspace;
  const worktree = await ensurePrepared(workspace, place.worktree, { branch }, key);
  await markStart(workspace, worktree);
  const carried = await loadJson<{ commit: string }>(carriedPath(place));
  if (!carried) return worktree;
  const { tree } = await mergeTrees(place.root, worktree.synced, carried.commit);
  await gitIn(workspace, worktree).run(['read-tree', '--reset', '-u', tree]);
  await dropCarriedFiles(place);
  return worktree;
}

export async function handOverWorktree(workspace: Workspace, branch: string, key: string): Promise<Worktree> {
  const worktree = await ensureRowWorktree(workspace, branch, key);
  await writeFile(takenMarker(worktree.dir), '');
  return worktree;
}

/** Leaves the row's folder if a person has taken it. With `carryFor`, its uncommitted files go to the next one. */
export async function leaveTakenFolder(
  workspace: GitWorkspace,
  branch: string,
  carryFor: RowFiles | null,
): Promise<void> {
  const { place } = workspace;
  const record = await loadRecord(place.worktree);
  if (!record || !isTaken(record.dir)) return;
  const worktree = carryFor && (await findWorktree(workspace, place.worktree, { branch }));
  const commit = worktree && (await commitFiles(workspace, carryFor, worktree));
  if (commit && commit !== worktree.synced) {
    await saveFromWorktree(workspace, worktree, commit);
    await saveJson(carriedPath(place), { commit });
  }
  await releaseWorktree(place.root, place.worktree);
}

/** A worktree for the row's Worker, which no person has had. */
export async function ensureWorkerWorktree(
  workspace: Workspace,
  spec: RowFiles,
  branch: string,
  key: string,
): Promise<Worktree> {
  await leaveTakenFolder(workspace, branch, spec);
  return ensureRowWorktree(workspace, branch, key);
}

/** The folder that a person may be shown. A pooled folder goes on to other rows, so it is shown only once taken. */
export async function shownWorktree({ worktree: seat }: RowPaths): Promise<string | null> {
  const record = await loadRecord(seat);
  const dir = record?.dir ?? seat;
  return record && existsSync(dir) && (!isPooled(record) || isTaken(dir)) ? dir : null;
}
