import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { loadJson, saveJson } from '../../system/files.js';
import { inside } from '../make/inside.js';
import { commitFiles, saveFromWorktree } from '../make/saving.js';
import type { Owner } from '../make/staging.js';
import { ensurePrepared, findWorktree, releaseWorktree } from '../make/worktrees.js';
import { mergeTrees } from '../merge/merge.js';
import type { Place, Workspace } from '../place/place.js';
import { givenMark, isGiven, isPooled, loadRecord, type Site, type Worktree } from '../place/record.js';

// A person's editor may save into a folder long after they have handed it back. So a folder that was given to a
// person is never worked in again: the row goes on in a new one.

/** Names a commit of the files that were left uncommitted in such a folder, until the next worktree has them. */
const carriedPath = ({ worktree }: Place): string => `${worktree}.carried.json`;

export const hasCarriedFiles = (place: Place): boolean => existsSync(carriedPath(place));

/** They stay on their saved ref. */
export const dropCarriedFiles = (place: Place): Promise<void> => rm(carriedPath(place), { force: true });

/** The row's worktree, set up, with whatever was carried out of the last one. */
export async function ensureRowWorktree(workspace: Workspace, branch: string, key: string): Promise<Worktree> {
  const { place } = workspace;
  const worktree = await ensurePrepared(workspace, place.worktree, { branch }, key);
  const carried = await loadJson<{ commit: string }>(carriedPath(place));
  if (!carried) return worktree;
  const { tree } = await mergeTrees(place.root, worktree.synced, carried.commit);
  await inside(workspace, worktree).run(['read-tree', '--reset', '-u', tree]);
  await dropCarriedFiles(place);
  return worktree;
}

export async function giveWorktree(workspace: Workspace, branch: string, key: string): Promise<Worktree> {
  const worktree = await ensureRowWorktree(workspace, branch, key);
  await writeFile(givenMark(worktree.dir), '');
  return worktree;
}

/** Leaves the row's folder if it was given to a person. With `carryFor`, its uncommitted files go to the next one. */
export async function leaveGivenFolder(site: Site, branch: string, carryFor: Owner | null): Promise<void> {
  const { place } = site;
  const record = await loadRecord(place.worktree);
  if (!record || !isGiven(record.dir)) return;
  const worktree = carryFor && (await findWorktree(site, place.worktree, { branch }));
  const commit = worktree && (await commitFiles(site, carryFor, worktree));
  if (commit && commit !== worktree.synced) {
    await saveFromWorktree(site, worktree, commit);
    await saveJson(carriedPath(place), { commit });
  }
  await releaseWorktree(place.root, place.worktree);
}

/** A worktree for the row's Worker, which no person has had. */
export async function ensureWorkerWorktree(
  workspace: Workspace,
  spec: Owner,
  branch: string,
  key: string,
): Promise<Worktree> {
  await leaveGivenFolder(workspace, branch, spec);
  return ensureRowWorktree(workspace, branch, key);
}

/** The folder that a person may be shown. One of the pool's goes to other rows, unless they have taken it. */
export async function shownWorktree({ worktree: seat }: Place): Promise<string | null> {
  const record = await loadRecord(seat);
  const dir = record?.dir ?? seat;
  return record && existsSync(dir) && (!isPooled(record) || isGiven(dir)) ? dir : null;
}
