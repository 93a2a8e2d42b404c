import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { WaveError } from '../../../domain/base/errors.js';
import { resolveCommit, updateRefs } from '../../git/repository.js';
import { checkoutHome } from '../../system/checkout-identity.js';
import { isFolder, loadJson, saveJson } from '../../system/files.js';
import type { GitWorkspace } from './place.js';
import { leftRef } from './row-branch.js';

/** The record of a row's or a probe's files and git directory. The record lies out of an agent's reach. */
export interface Worktree {
  id: string;
  /** The path by which the row knows the worktree, such as `place.probe`. The record is saved beside it. */
  seat: string;
  /** Where the files are: at the seat, beside it if a person has taken that folder, or in a slot of the pool. */
  dir: string;
  /** The repository's path, relative to the wave's own. */
  repo: string;
  /** The branch or commit that the worktree was made for. */
  target: string;
  /** The commit at which the user's repository last had the worktree's branch. */
  synced: string;
  /** The `settingsDigest` of the user's settings and hooks when they were last copied, and the names of those hooks. */
  habits: string;
  hooks: string[];
  ready: boolean;
  /** The commit that the set-up last ran on, or that a copied one was found to fit. */
  setUpFor?: string;
  /** Files from the user's checkout: those of `worktree.copy`, and hooks that git ignores. */
  copied: string[];
  /** Untracked files and folders that the set-up made, and that git does not ignore. */
  generated: string[];
  /** Tracked files that the set-up changed: the digest of what it left, and the file's original tree entry. */
  rewritten: Record<string, { digest: string; entry: string }>;
  submodules: Record<string, Submodule>;
}

export interface Submodule {
  /** The repository that the submodule borrows from, and where an agent's commits in it are kept. */
  store: string;
  url: string;
  pin: string;
  /** What `git status` said there after the set-up. */
  status?: string;
}

export type WorktreeTarget = { branch: string; commit?: never } | { branch?: never; commit: string };

export const nameOf = (target: WorktreeTarget): string => target.branch ?? target.commit;

/** The git directory lies beside the files, so that an agent's commits outlast its `rm -rf`. */
export const gitDirOf = ({ dir }: Pick<Worktree, 'dir'>): string => `${dir}.git`;

/** A file in the git directory with the user's name, for a sandbox that hides their own configuration. */
export const IDENTITY = 'identity.config';
/** A file there with the user's other settings. */
export const INHERITED = 'inherited.config';

/** In a sandbox, package managers keep their downloads here. */
export const cacheOf = ({ dir }: Pick<Worktree, 'dir'>): string => `${dir}.cache`;

export const isPooled = ({ dir, seat }: Worktree): boolean => dir !== undefined && dirname(dir) !== dirname(seat);

/**
 * A file that says that `wave take` gave the folder to a person. It outlasts the folder, which an editor may remake.
 */
export const takenMarker = (dir: string): string => `${dir}.given`;

export const isTaken = (dir: string): boolean => existsSync(takenMarker(dir));

export const recordPath = (seat: string): string => `${seat}.json`;

export function newWorktree({ place }: GitWorkspace, seat: string, dir: string): Worktree {
  return {
    ...{ id: randomUUID().slice(0, 8), seat, dir, repo: relative(place.home, place.root), target: '', synced: '' },
    ...{ habits: '', hooks: [], ready: false, copied: [], generated: [], rewritten: {}, submodules: {} },
  };
}

/** The record of a linked worktree, which 0.1.0 made, has no `dir`. */
export const loadRecord = (seat: string): Promise<Worktree | null> => loadJson(recordPath(seat));

export async function saveRecord(worktree: Worktree): Promise<Worktree> {
  await saveJson(recordPath(worktree.seat), worktree);
  return worktree;
}

const below = (folder: string): string[] =>
  isFolder(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

const filesOfRows = (home: string): string[] =>
  below(join(checkoutHome(home), 'waves'))
    .flatMap(below)
    .flatMap(below);

/** Every seat that rows of this checkout have a worktree at. */
export const listSeats = (home: string): string[] =>
  filesOfRows(home).flatMap((file) => /^(.*\/(worktree|probe|merge|push|given-\w+))\.json$/s.exec(file)?.[1] ?? []);

export const poolOf = (home: string): string => join(checkoutHome(home), 'pool');

/** The folders that a person has taken, and that still exist. */
export const listTakenFolders = (home: string): string[] =>
  [...filesOfRows(home), ...below(poolOf(home)).flatMap(below)].filter(isTaken);

/** The commit to start from. If someone has deleted the branch, it is made again. */
export async function tipOf({ place: { root, refs } }: GitWorkspace, target: WorktreeTarget): Promise<string> {
  if (target.branch === undefined) return target.commit;
  const tip = await resolveCommit(root, `refs/heads/${target.branch}`);
  if (tip) return tip;
  const kept =
    (await resolveCommit(root, leftRef(refs))) ?? (await resolveCommit(root, `${refs}/anchor/${target.branch}`));
  if (!kept) throw new WaveError(`The branch ${target.branch} has been deleted, and Wave has no copy of it.`);
  await updateRefs(root, [`create refs/heads/${target.branch} ${kept}`]);
  return kept;
}
