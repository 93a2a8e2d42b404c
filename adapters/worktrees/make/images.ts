// An image is a slot as a set-up left it, kept where no agent works, with a record of what that set-up depended on. It
// serves each commit for which a fresh set-up would leave the same.

import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setupInputs } from '../../../domain/config/setup-inputs.js';
import { foldersOf, outdatesSetUp, type SetUpUse } from '../../../domain/task/set-up-use.js';
import { untrackedFiles } from '../../git/copied-files.js';
import { git } from '../../git/git.js';
import { changedFiles, localAndOrigin } from '../../git/repository.js';
import type { GitRepository } from '../../git/settings.js';
import { listTree, MODE } from '../../git/trees.js';
import { defaultBranch } from '../../project/default-branch.js';
import { shortDigest } from '../../system/digest.js';
import { loadJson, modifiedAt, textOf } from '../../system/files.js';
import { allOnPath } from '../../system/path.js';
import type { GitWorkspace } from '../place/place.js';
import type { Worktree } from '../place/record.js';
import { settingsDigest } from './git-dir.js';
import { statsOf } from './pristine.js';
import { imagesOf, listSlots } from './slots.js';

/** A commit that is to be set up. */
export interface Wanted {
  commit: string;
  /** Each file's mode and content, by its path. */
  tree: Map<string, string>;
  /** A digest of all that a set-up is known to depend on before it has run. */
  inputs: string;
  /** The files in which the commit differs from where it left the default branch. */
  own: string[];
}

export interface Image extends Omit<Wanted, 'tree'> {
  /** The name of the slot that the set-up ran in. */
  id: string;
  madeAt: number;
  /** The folder of the row that it was made for. */
  owner: string;
  /** Whether a copy works in a slot of another name. */
  isPortable: boolean;
  /** The worktree as the set-up left it. */
  worktree: Worktree;
}

/** The long lists of an image, which are in a file of their own. */
export interface Contents {
  /** Null if the file system could not tell. */
  use: SetUpUse | null;
  /** What the set-up made or rewrote among the files, and in the cache. Parents come first. */
  files: string[];
  cache: string[];
  /** The paths in the slot that hold its name. */
  pointers: string[];
}

/** Where an image has its worktree's files. */
export const imageDir = (home: string, id: string): string => join(imagesOf(home), id, 'worktree');

export const contentsOf = async (home: string, id: string): Promise<Contents> =>
  JSON.parse(textOf(join(imagesOf(home), id, 'contents.json')));

export async function treeOf(root: string, commit: string): Promise<Map<string, string>> {
  return new Map((await listTree(root, commit, [], '-r')).map(({ path, mode, id }) => [path, `${mode} ${id}`]));
}

async function ownFiles({ place: { root }, config }: GitWorkspace, commit: string, all: string[]): Promise<string[]> {
  const base = localAndOrigin(await defaultBranch(root, config));
  const own = await git(root, ['rev-list', '--boundary', '--ignore-missing', commit, '--not', ...base, '--']);
  const left = /^-(\w+)/m.exec(own)?.[1];
  return left ? changedFiles(root, left, commit) : own ? all : [];
}

export async function describeWanted(
  workspace: GitWorkspace,
  repository: GitRepository,
  commit: string,
): Promise<Wanted> {
  const [{ root }, { worktree, sandbox }] = [repository, workspace.config];
  const [tree, isInput] = [await treeOf(root, commit), setupInputs(worktree)];
  const named = [...tree].filter(([path, entry]) => entry.startsWith(MODE.submodule) || isInput(path));
  const copies = (await untrackedFiles(root, worktree.copy))
    .map((file) => join(root, file))
    .map((path) => [path, modifiedAt(path), statsOf(path)?.ctimeMs]);
  // Compiled packages and virtual environments fit one interpreter.
  const tools = ['node', 'python3'].flatMap((name) => allOnPath(name).slice(0, 1)).map((path) => realpathSync(path));
  const settings = [worktree.setup, worktree.setupInputs, sandbox, settingsDigest(repository)];
  const inputs = shortDigest([root, settings, named, copies, tools, tools.map(modifiedAt)]);
  return { commit, tree, inputs, own: await ownFiles(workspace, commit, [...tree.keys()]) };
}

/** Whether one of these changes is at a path that the set-up also wrote. */
function collides(dir: string, made: string[], changed: string[]): boolean {
  const [paths, folders] = [new Set(made), foldersOf(made)];
  const isMadeFile = (path: string): boolean => paths.has(path) && !statsOf(join(dir, path))?.isDirectory();
  return changed.some((path) => paths.has(path) || folders.has(path)) || [...foldersOf(changed)].some(isMadeFile);
}

/** Whether a fresh set-up of the wanted commit could leave something else than the image holds. */
export async function isOutdated({ place, config }: GitWorkspace, image: Image, wanted: Wanted): Promise<boolean> {
  if (image.inputs !== wanted.inputs) return true;
  if (image.commit === wanted.commit) return false;
  // Git may have collected the commit since.
  const tree = await treeOf(place.root, image.commit).catch(() => null);
  if (!tree) return true;
  const changed = [...tree.keys(), ...wanted.tree.keys()].filter((path) => tree.get(path) !== wanted.tree.get(path));
  // What a row's own code has set up serves others only where they have all of that row's work.
  if (image.owner !== place.dir && image.own.some((path) => tree.get(path) !== wanted.tree.get(path))) return true;
  const { use, files } = await contentsOf(place.home, image.id);
  if (collides(imageDir(place.home, image.id), files, changed)) return true;
  if (use) return outdatesSetUp(use, tree, wanted.tree);
  return changed.length > 0 && config.worktree.setup.length > 0 && !config.worktree.setupInputs;
}

const loadImage = (home: string, id: string): Promise<Image | null> =>
  loadJson<Image>(join(imagesOf(home), id, 'image.json'));

/** A fresh install takes newer versions of whatever is not locked. */
const LONGEST_USE_MS = 24 * 60 * 60_000;

/** The images that may be lent, newest first. One of which no slot is a copy is about to be removed. */
export async function listImages(home: string): Promise<Image[]> {
  const ids = new Set((await listSlots(home)).flatMap(({ image }) => image ?? []));
  const images = await Promise.all([...ids].map((id) => loadImage(home, id)));
  return images
    .flatMap((image) => (image && Date.now() - image.madeAt < LONGEST_USE_MS ? image : []))
    .sort((a, b) => b.madeAt - a.madeAt);
}
