import type { Config } from '../../config/config.js';
import type { Folder } from '../commands/folder.js';
import { baseName, dirName } from '../commands/paths.js';
import { RECIPE_FILES } from '../commands/recipes.js';
import { hidingLines } from './ignored.js';
import { findJudges, namedScripts, protectedAs } from './judges.js';
import { changedSettings, isManifest } from './manifests/manifests.js';
import type { ChangedPart, Manifest } from './manifests/settings.js';
import { isFixture } from './names.js';

export interface Change {
  config: Config;
  /** The checks that it has to pass. */
  commands: string[];
  before: Folder;
  after: Folder;
  paths: string[];
  /** The symbolic links before the change, each with the path that it leads to. */
  links: ReadonlyMap<string, string>;
}

export interface Touched {
  what: string;
  /** Where only a part of the file is protected. */
  part?: ChangedPart;
}

/** The same line does something else in another place, so each added one says where it stands. */
function withPlaces(lines: string[], text: string): string[] {
  const added = text.split('\n').map((line) => `+${line.trimEnd()}`);
  return lines.map((line) => {
    const numbers = added.flatMap((other, index) => (other === line ? index + 1 : []));
    return numbers.length ? `${line} (at line ${numbers.join(', ')})` : line;
  });
}

const isRecipeFile = (path: string): boolean => Object.values(RECIPE_FILES).flat().includes(baseName(path));

/** Those of the changed paths that judge the change. */
export function touchedJudges({ config, commands, before, after, paths, links }: Change): Map<string, Touched> {
  const old = findJudges(config, commands, before);
  // A change can also bring entries into play, such as a script that `run-s test:*` finds.
  const both = [old, findJudges(config, commands, after)];
  const all = (key: 'scripts' | 'targets' | 'folders' | 'recipeFiles'): Set<string> =>
    new Set(both.flatMap(({ trail }) => [...trail[key]]));
  const [scripts, targets, folders, recipeFiles] = [all('scripts'), all('targets'), all('folders'), all('recipeFiles')];
  const reached = new Map(old.files);
  for (const path of namedScripts(config, commands)) if (!isThere(path, before)) reached.delete(path);
  for (const [link, target] of links)
    if (protectedAs(config, link, reached) || isManifest(link) || recipeFiles.has(link))
      reached.set(target, `which ${link} links to`);

  function partOf(path: string): ChangedPart | null {
    if (baseName(path) === '.gitignore') return isFixture(path) ? null : hidingLines(path, before, after);
    const dir = dirName(path);
    const isUsed = folders.has(dir) || recipeFiles.has(path);
    // pytest loads a conftest.py wherever it lies.
    if (!isUsed && isFixture(path) && baseName(path) !== 'conftest.py') return null;
    // A command that changes folder by a variable may lead to any old manifest, but hardly to a new one.
    const mayRun = isUsed || before.has(path);
    const version = (top: Folder): Manifest => ({
      ...{ path, text: top.read(path), top, folder: top.at(dir), before: before.at(dir) },
      ...{ scripts: mayRun ? scripts : new Set<string>(), targets, programs: old.programs },
    });
    const holdsRecipes =
      recipeFiles.has(path) ||
      (isRecipeFile(path) && mayRun && [...targets].some((name) => before.read(path).includes(`${name}:`)));
    return changedSettings(version(before), version(after), holdsRecipes);
  }

  function touched(path: string): Touched | null {
    // A submodule, or a link to a folder, stands for every script in it.
    const what =
      protectedAs(config, path, reached) ??
      [...reached].find(([file]) => file.startsWith(`${path}/`) && before.has(path))?.[1];
    if (what) return { what };
    const part = partOf(path);
    if (!part?.lines.length) return null;
    const kind =
      baseName(path) === '.gitignore'
        ? 'which hides a tracked file from linters'
        : 'an entry that a check runs or reads';
    return { what: kind, part: { ...part, lines: withPlaces(part.lines, after.read(path)) } };
  }
  return new Map(paths.flatMap((path) => [touched(path) ?? []].flat().map((found) => [path, found] as const)));
}

/** Whether it is a file, or lies in a submodule or behind a link. */
const isThere = (path: string, top: Folder): boolean =>
  path !== '.' && !path.startsWith('..') && (top.has(path) || isThere(dirName(path), top));
