import picomatch from 'picomatch';
import { dig, entriesOf, type Folder, textsOf } from './folder.js';
import { dirName, joinPath } from './paths.js';

/** The scripts that an install runs. */
export const LIFE_CYCLE = [
  'preinstall',
  'install',
  'postinstall',
  'prepublish',
  'preprepare',
  'prepare',
  'postprepare',
  'dependencies',
  'pnpm:devPreinstall',
];

export function scriptsOf(folder: Folder): Map<string, string> {
  const scripts = entriesOf(dig(folder.data('package.json'), 'scripts'));
  return new Map(scripts.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

/** The packages of an npm, pnpm, Yarn or Bun workspace, without its root. */
export function membersOf(folder: Folder): Folder[] {
  const listed = dig(folder.data('package.json'), 'workspaces');
  const globs = textsOf([listed, dig(listed, 'packages'), dig(folder.data('pnpm-workspace.yaml'), 'packages')]);
  if (globs.length === 0) return [];
  const manifests = (negated: boolean): string[] =>
    globs.flatMap((glob) => (glob.startsWith('!') === negated ? joinPath(glob.replace(/^!/, ''), 'package.json') : []));
  const isMember = picomatch(manifests(false), { ignore: [...manifests(true), 'package.json'] });
  return folder.files.filter((file) => isMember(file)).map((file) => folder.at(dirName(file)));
}

const pinnedManager = (folder: Folder): string => String(dig(folder.data('package.json'), 'packageManager'));

export const isYarnBerry = (folder: Folder): boolean =>
  folder.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(pinnedManager(folder));

/** Yarn 2 and later, and pnpm 7 and 8, run no `pretest` before `test`. */
export function runsPreScripts(folder: Folder, manager: string): boolean {
  if (manager === 'yarn') return !isYarnBerry(folder);
  return !(manager === 'pnpm' && /^pnpm@[78]\./.test(pinnedManager(folder)));
}
