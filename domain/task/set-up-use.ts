// Whether what a set-up left for one commit also fits another, judged by what the set-up was seen to do.

import { MANIFESTS_AND_LOCKS } from '../config/setup-inputs.js';
import { dirName, joinPath } from './commands/paths.js';

/** What a set-up was seen to do with the files of its commit. The top folder is ".". */
export interface SetUpUse {
  /** The files that it read or changed. */
  read: string[];
  /** The files of which it left a copy. */
  copied: string[];
  /** The folders that it listed. */
  listed: string[];
  /** Paths that the files it read name, and that the commit lacks. Looking for such a file leaves no trace. */
  sought: string[];
  /** Whether it ran known installers, and none of the project's scripts. */
  onlyInstalled: boolean;
}

const PYTHON_PROJECT = ['pyproject.toml', 'setup.py', 'setup.cfg'];

const foldersAbove = (path: string): string[] => (path === '.' ? [] : [dirName(path), ...foldersAbove(dirName(path))]);
const isBelow = (folder: string, path: string): boolean => folder === '.' || path.startsWith(`${folder}/`);
const endingOf = (path: string): string => /\.[^./]*$/.exec(path)?.[0] ?? '';

/**
 * Whether an installer lists `folder` only to find a package's layout, which a file at `path` leaves as it is. Package
 * managers list a package's top folder, and Cargo and Python's build backends all that is below it.
 */
function keepsLayout({ copied }: SetUpUse, tree: ReadonlyMap<string, string>, folder: string, path: string): boolean {
  const holds = (dir: string, ...names: string[]): boolean => names.some((name) => tree.has(joinPath(dir, name)));
  const project = [folder, ...foldersAbove(folder)].find((dir) => holds(dir, ...PYTHON_PROJECT, 'Cargo.toml'));
  if (copied.includes(joinPath(folder, 'package.json'))) return false;
  if (project === undefined) return holds(folder, 'package.json');
  if (!holds(project, ...PYTHON_PROJECT)) return true;
  if (copied.some((file) => isBelow(project, file) && file.endsWith('.py'))) return false;
  // An editable install may name each package and module at the project's top.
  if (folder === project) return dirName(path) === folder && !path.endsWith('.py');
  return !(dirName(folder) === project && path === `${folder}/__init__.py`);
}

/**
 * Whether a set-up that ran on the files `before` may leave something else if it ran on the files `after`. Each map
 * gives a file's mode and content by its path.
 */
export function outdatesSetUp(
  use: SetUpUse,
  before: ReadonlyMap<string, string>,
  after: ReadonlyMap<string, string>,
): boolean {
  const [read, listed] = [new Set([...use.read, ...use.copied]), new Set(use.listed)];
  if ([...read].some((path) => before.get(path) !== after.get(path))) return true;
  const [had, has] = [foldersOf(before.keys()).add('.'), foldersOf(after.keys()).add('.')];
  const sources = [...before.keys()].filter((path) => !MANIFESTS_AND_LOCKS.test(path));

  /** A set-up that has read every such file of a folder would have read one more. */
  function readsItsKind(folder: string, path: string): boolean {
    const below = sources.filter((file) => isBelow(folder, file));
    const alike = below.filter((file) => endingOf(file) === endingOf(path));
    const peers = [alike.filter((file) => dirName(file) === folder), alike, below].find(({ length }) => length) ?? [];
    return peers.every((file) => read.has(file));
  }
  function isNoticed(path: string): boolean {
    if ([path, ...foldersAbove(path)].some((each) => use.sought.includes(each))) return true;
    const folder = foldersAbove(path).find((dir) => had.has(dir) && has.has(dir)) ?? '.';
    if (!listed.has(folder)) return false;
    return !use.onlyInstalled || !keepsLayout(use, before, folder, path) || readsItsKind(folder, path);
  }
  return [...before.keys(), ...after.keys()].some((path) => before.has(path) !== after.has(path) && isNoticed(path));
}

export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let folder = dirName(path); folder !== '.' && !folders.has(folder); folder = dirName(folder))
      folders.add(folder);
  }
  return folders;
}
