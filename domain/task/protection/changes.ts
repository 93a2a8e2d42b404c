import type { Config } from '../../config/config.js';
import type { Folder } from '../commands/folder.js';
import { MAKEFILES } from '../commands/makefile.js';
import { baseName, dirName } from '../commands/paths.js';
import { isFixture } from './by-name.js';
import { hidingLines } from './gitignore.js';
import { changedSettings, isManifest } from './manifests/manifests.js';
import type { ChangedPart, ManifestFile } from './manifests/settings.js';
import { followCommands, namedScripts, protectedAs } from './protected-files.js';

export interface CheckedChange {
  config: Config;
  /** The checks that the change has to pass. */
  commands: string[];
  before: Folder;
  after: Folder;
  paths: string[];
  /** The symbolic links before the change, each with the path that it leads to. */
  links: ReadonlyMap<string, string>;
}

export interface ProtectedChange {
  what: string;
  /** Set where only a part of the file is protected. */
  part?: ChangedPart;
}

/** Adds its line numbers to each added line, since a line can do something else in another place. */
function withPlaces(lines: string[], text: string): string[] {
  const added = text.split('\n').map((line) => `+${line.trimEnd()}`);
  return lines.map((line) => {
    const numbers = added.flatMap((other, index) => (other === line ? index + 1 : []));
    return numbers.length ? `${line} (at line ${numbers.join(', ')})` : line;
  });
}

const isMakefile = (path: string): boolean => Object.values(MAKEFILES).flat().includes(baseName(path));

/** The changed paths that are protected, each with the reason. */
export function changedProtectedFiles({
  config,
  commands,
  before,
  after,
  paths,
  links,
}: CheckedChange): Map<string, ProtectedChange> {
  const old = followCommands(config, commands, before);
  // A change can also bring entries into play, such as a script that `run-s test:*` finds.
  const both = [old, followCommands(config, commands, after)];
  const all = (key: 'scripts' | 'targets' | 'folders' | 'makefiles'): Set<string> =>
    new Set(both.flatMap(({ trace }) => [...trace[key]]));
  const [scripts, targets, folders, makefiles] = [all('scripts'), all('targets'), all('folders'), all('makefiles')];
  const reached = new Map(old.files);
  for (const path of namedScripts(config, commands)) if (!isThere(path, before)) reached.delete(path);
  for (const [link, target] of links)
    if (protectedAs(config, link, reached) || isManifest(link) || makefiles.has(link))
      reached.set(target, `which ${link} links to`);

  function partOf(path: string): ChangedPart | null {
    if (baseName(path) === '.gitignore') return isFixture(path) ? null : hidingLines(path, before, after);
    const dir = dirName(path);
    const isUsed = folders.has(dir) || makefiles.has(path);
    // pytest loads a conftest.py wherever it lies.
    if (!isUsed && isFixture(path) && baseName(path) !== 'conftest.py') return null;
    // A command that changes folder by a variable may lead to any old manifest, but hardly to a new one.
    const mayRun = isUsed || before.has(path);
    const version = (top: Folder): ManifestFile => ({
      path,
      text: top.read(path),
      top,
      folder: top.at(dir),
      before: before.at(dir),
      scripts: mayRun ? scripts : new Set(),
      targets,
      programs: old.programs,
    });
    const holdsTargets =
      makefiles.has(path) ||
      (isMakefile(path) && mayRun && [...targets].some((name) => before.read(path).includes(`${name}:`)));
    return changedSettings(version(before), version(after), holdsTargets);
  }

  function touched(path: string): ProtectedChange | null {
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
  const changes = new Map<string, ProtectedChange>();
  for (const path of paths) {
    const change = touched(path);
    if (change) changes.set(path, change);
  }
  return changes;
}

/** Whether a path is a file, or lies in a submodule or behind a link. */
const isThere = (path: string, top: Folder): boolean =>
  path !== '.' && !path.startsWith('..') && (top.has(path) || isThere(dirName(path), top));
