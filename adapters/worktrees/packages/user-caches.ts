import { existsSync, lstatSync, readdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { attempt } from 'es-toolkit';
import { isFolder, textOf } from '../../system/files.js';
import { clearWay, isInAny } from '../../system/untrusted-files.js';
import { has, type PackageFiles, textsOf } from './project-files.js';

// A worktree's cache starts with links to what the user has already downloaded. The sandbox shows those files
// read-only, so a private package needs no login, and nothing that the user runs can be changed.

/** The folder that a variable names, or else the usual one below the home. */
export const usersFolder = (variable: string, usual: string): string => process.env[variable] || join(homedir(), usual);

/** The paths below a folder that match a pattern, in which `*` stands for one whole name. */
export function below(folder: string, pattern: string): string[] {
  const step = (paths: string[], name: string): string[] =>
    paths
      .filter((path) => isFolder(join(folder, path)))
      .flatMap((path) => (name === '*' ? readdirSync(join(folder, path)) : [name]).map((found) => join(path, found)));
  return pattern
    .split('/')
    .reduce(step, [''])
    .filter((path) => existsSync(join(folder, path)));
}

/**
 * Links those of the paths that `from` has and `to` lacks, and removes a link that would lead nowhere, so that the tool
 * downloads that file. `to` is in `cache`, which an agent may have had.
 */
export function linkInto(cache: string, to: string, from: string, paths: string[], hidden: string[] = []): void {
  for (const path of paths) {
    const [source, link] = [join(from, path), join(cache, to, path)];
    const isLent = existsSync(source) && !isInAny(hidden, source);
    const [, found] = attempt(() => lstatSync(link, { throwIfNoEntry: false }));
    if (isLent ? found : !found?.isSymbolicLink()) continue;
    clearWay(cache, join(to, path));
    if (isLent) symlinkSync(source, link);
  }
}

/** One of the user's caches. `shown` are the parts that hold packages and no login, and `linked` the entries to use. */
export interface UserCache {
  folder: string;
  shown: string[];
  linked: string[];
}

function cargo(files: PackageFiles): UserCache {
  const [folder, lock] = [usersFolder('CARGO_HOME', '.cargo'), textsOf(files, /Cargo\.lock$/)];
  const crates = [...lock.matchAll(/^name = "([\w-]+)"\r?\nversion = "([\w.+-]+)"/gm)];
  const inIndex = (name: string): string =>
    [['1'], ['2'], ['3', name[0]], [name.slice(0, 2), name.slice(2, 4)]][Math.min(name.length, 4) - 1]?.join('/') ?? '';
  const ofRegistry = (registry: string): string[] => [
    `registry/index/${registry}/config.json`,
    ...crates.flatMap(([, name = '', version]) => [
      `registry/index/${registry}/.cache/${`${inIndex(name)}/${name}`.toLowerCase()}`,
      `registry/cache/${registry}/${name}-${version}.crate`,
    ]),
  ];
  const cloned = lock.match(/(?<=^source = "git\+[^"?#]*\/)[\w.-]+?(?=(\.git)?\/?[?#])/gm) ?? [];
  const clones = below(folder, 'git/db/*').filter((path) =>
    cloned.some((name) => name.toLowerCase() === basename(path).replace(/-\w+$/, '').toLowerCase()),
  );
  const linked = [...below(join(folder, 'registry/index'), '*').flatMap(ofRegistry), ...clones];
  return { folder, shown: ['registry/index', 'registry/cache', ...clones], linked };
}

function go(files: PackageFiles): UserCache {
  const [first = ''] = usersFolder('GOPATH', 'go').split(':');
  const folder = process.env.GOMODCACHE || join(first, 'pkg/mod');
  const escaped = textsOf(files, /go\.sum$/).replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
  const modules = [...escaped.matchAll(/^(\w[\w.~!-]*(?:\/[\w!][\w.~!-]*)*) (v[\w.+!-]+)(\/go\.mod)? /gm)];
  // Go unpacks a module itself, since `go mod verify` follows no link. A toolchain is too large for that.
  const downloads = modules.flatMap(([, name, version, onlyManifest]) =>
    (onlyManifest ? ['mod', 'info'] : ['zip', 'ziphash']).map((kind) => `cache/download/${name}/@v/${version}.${kind}`),
  );
  const toolchains = below(folder, 'golang.org/*').filter((path) => path.includes('/toolchain@'));
  const archives = below(folder, 'cache/download/golang.org/toolchain/@v/*').filter(
    (path) => !/(lock|list)$/.test(path),
  );
  return { folder, shown: ['cache/download', ...toolchains], linked: [...downloads, ...toolchains, ...archives] };
}

/** pre-commit's database names each environment by its whole path. The folder also holds the user's unstaged work. */
function preCommit(files: PackageFiles): UserCache {
  const folder = process.env.PRE_COMMIT_HOME || join(usersFolder('XDG_CACHE_HOME', '.cache'), 'pre-commit');
  const config = textsOf(files, /\.pre-commit-config\.yaml$/);
  const isUsed = (path: string): boolean => config.includes(/url = (.*)/.exec(textOf(join(folder, path)))?.[1] ?? '');
  const shown = below(folder, '*/.git/config')
    .filter(isUsed)
    .map((path) => dirname(dirname(path)));
  return { folder, shown, linked: [] };
}

/** The versions of a tool that its launcher has downloaded. A launcher opens its lock files for writing. */
const versions = (folder: string, shown: string[], ...patterns: string[]): UserCache => ({
  folder,
  shown,
  linked: patterns.flatMap((pattern) => below(folder, pattern)).filter((path) => !/\.(lck|lock)$/.test(path)),
});

/** The user's caches that the project has a use for, each by the variable that moves it. */
export function userCaches(files: PackageFiles): Record<string, UserCache> {
  const data =
    process.platform === 'darwin' ? join(homedir(), 'Library') : usersFolder('XDG_DATA_HOME', '.local/share');
  const corepack = process.env.COREPACK_HOME || join(usersFolder('XDG_CACHE_HOME', '.cache'), 'node/corepack');
  const gradle = usersFolder('GRADLE_USER_HOME', '.gradle');
  return {
    COREPACK_HOME: versions(corepack, ['v1'], 'v1/*/*'),
    PNPM_HOME: versions(process.env.PNPM_HOME || join(data, 'pnpm'), ['.tools'], '.tools/*/*'),
    ...(has(files, /Cargo\.toml$/) && { CARGO_HOME: cargo(files) }),
    ...(has(files, /go\.mod$/) && { GOMODCACHE: go(files) }),
    ...(has(files, /\.pre-commit-config\.yaml$/) && { PRE_COMMIT_HOME: preCommit(files) }),
    ...(has(files, /\.gradle(\.kts)?$/) && {
      GRADLE_USER_HOME: versions(
        gradle,
        ['caches/modules-2', 'wrapper/dists', 'jdks'],
        'wrapper/dists/*/*/*',
        'jdks/*',
      ),
    }),
  };
}
