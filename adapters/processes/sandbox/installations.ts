import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import {
  CREDENTIALS,
  INSTALLED_IN_HIDDEN,
  LEADS_TO_TOOLS,
  TOOLCHAINS,
} from '../../../domain/config/sandbox/defaults.js';
import { isInAny, pathWithin } from '../../system/untrusted-files.js';

// Finds the installed programs that the sandbox must still show, though they lie in a hidden folder.

/** Folders of the home that hold all sorts of things, and so are never shown whole. */
const MIXED = ['.local', '.local/share', '.config', '.cache', 'Desktop', 'Documents', 'Downloads', 'Library'];

const BESIDE_PROGRAMS = ['lib', 'libexec', 'pyvenv.cfg'];
const OF_A_PACKAGE = ['package.json', 'node_modules', 'dist', 'build', 'lib'];

const isMixed = (folder: string): boolean =>
  dirname(folder) === '/' ||
  pathWithin(folder, homedir()) !== null ||
  MIXED.some((name) => folder === join(homedir(), name));

const enclosingModules = (path: string): string | undefined => /^.*?\/node_modules(?=\/)/.exec(path)?.[0];

/** The nearest folder at or above this one, and below the home, that holds such a file. */
function nearestWith(name: string, folder: string): string | undefined {
  if (isMixed(folder)) return undefined;
  return existsSync(join(folder, name)) ? folder : nearestWith(name, dirname(folder));
}

/** A folder of programs, with what they load. The parent is shown whole only if it is an installation and no more. */
function aroundPrograms(folder: string): string[] {
  const modules = enclosingModules(folder);
  if (modules) return [modules];
  if (isMixed(folder)) return [];
  if (!/^s?bin$/.test(basename(folder))) return [folder];
  const prefix = dirname(folder);
  if (existsSync(join(prefix, 'lib')) && !isMixed(prefix) && !nearestWith('.git', prefix)) return [prefix];
  return [folder, ...(prefix === homedir() ? [] : BESIDE_PROGRAMS.map((name) => join(prefix, name)))];
}

/** What a program of a package loads, as after `npm link`. */
function packageAround(program: string): string[] {
  const root = enclosingModules(program) ? undefined : nearestWith('package.json', dirname(program));
  return root ? OF_A_PACKAGE.map((name) => join(root, name)) : [];
}

/** All that a program needs of the place where it is installed. */
export function installationOf(program: string): string[] {
  const real = existsSync(program) ? realpathSync.native(program) : program;
  return [program, ...aroundPrograms(dirname(real)), ...packageAround(real)].filter((path) => existsSync(path));
}

const linksSeen = new Map<string, { changed: number; links: [link: string, real: string][] }>();

/** The links in a folder of PATH. There may be thousands, so they are followed again only when it changes. */
function linksIn(folder: string): [link: string, real: string][] {
  const changed = statSync(folder).mtimeMs;
  if (linksSeen.get(folder)?.changed !== changed) {
    const links = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink() && existsSync(join(folder, entry.name)))
      .map(({ name }): [string, string] => [join(folder, name), realpathSync.native(join(folder, name))])
      .filter(([, real]) => !real.startsWith('/usr/'));
    linksSeen.set(folder, { changed, links });
  }
  return linksSeen.get(folder)?.links ?? [];
}

function onPath(folder: string, hidden: string[]): string[] {
  try {
    const linked = linksIn(folder).filter(([, real]) => isInAny(hidden, real));
    // A link to one script of a project is no reason to show the project.
    const installed = linked.flatMap(([link, real]) =>
      /\/(s?bin|node_modules)\//.test(real) ? installationOf(link) : [link, ...packageAround(real)],
    );
    return [
      ...aroundPrograms(folder),
      ...(isMixed(folder) ? [] : aroundPrograms(realpathSync.native(folder))),
      ...installed,
    ];
  } catch {
    // PATH may name a folder that is missing, or another user's.
    return [];
  }
}

/** The entries of PATH with their installations, and the toolchains' roots. */
export function installedTools(env: Record<string, string>, hidden: string[]): string[] {
  const listed = (value = ''): string[] =>
    value
      .split(delimiter)
      .filter(isAbsolute)
      .map((path) => resolve(path));
  const named = Object.entries(env).flatMap(([name, value]) => (LEADS_TO_TOOLS.test(name) ? listed(value) : []));
  const tools = [
    ...INSTALLED_IN_HIDDEN,
    ...TOOLCHAINS.map((name) => join(homedir(), name)),
    ...named.filter((path) => !isMixed(path)),
    ...listed(env.PATH).flatMap((folder) => onPath(folder, hidden)),
  ];
  return [...new Set(tools)].filter(existsSync);
}

export const credentialsIn = (folders: string[]): string[] =>
  folders.flatMap((folder) => CREDENTIALS.map((name) => join(folder, name))).filter((path) => existsSync(path));

/** Wave's own files, which `wave coord` needs. Only some are shown, since the package may be the user's checkout. */
export function ownFiles(): string[] {
  const folder = resolve(createRequire(import.meta.url).resolve('#cli'), '../../../..');
  const parts = ['dist', 'package.json', 'node_modules'].map((name) => join(folder, name));
  const modules = enclosingModules(folder);
  return [...(modules ? [modules] : parts), process.execPath];
}
