import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Config } from '../../domain/config.js';
import { CACHES, HIDDEN_BY_VARIABLE, HIDDEN_IN_HOME, isPassedIn } from '../../domain/sandbox/defaults.js';
import type { Site, Worktree } from '../checkout/record.js';
import { cacheOf, gitDirOf, IDENTITY } from '../checkout/record.js';
import { commonDirOf } from '../git/settings.js';
import { pathWithin, writeBelow } from '../system/below.js';
import { textOf } from '../system/files.js';
import { waveHome } from '../system/home.js';
import { repointedEnvironment } from '../system/repointed.js';
import { strippedEnvironment } from '../system/secrets.js';
import type { Policy } from './policy.js';
import { registryHosts } from './registries.js';

// What set-up, checks, hooks and filters may do in a worktree. An agent gets a little more.

const IS_LINUX = process.platform === 'linux';

export type Room = Pick<Worktree, 'dir'> & Partial<Pick<Worktree, 'submodules'>>;

export const isSandboxed = ({ config }: { config: Config }): boolean => config.sandbox?.enabled === true;

/** With Unix sockets allowed, any that can be seen can be used, and Docker's or tmux's is a way out. */
function hostSockets(hidden: string[], uncovered: string[]): string[] {
  const paths = new Set(textOf('/proc/net/unix').match(/(?<= )\/.+$/gm));
  const isIn = (folders: string[], path: string): boolean =>
    folders.some((folder) => pathWithin(folder, path) !== null);
  const seen = [...paths].filter((path) => !isIn(hidden, path) || isIn(uncovered, path));
  return seen.filter((path) => !path.startsWith('/dev/') && existsSync(path));
}

function secretPaths(home: string): string[] {
  const { XDG_CONFIG_HOME = '', XDG_DATA_HOME = '' } = process.env;
  const moved = HIDDEN_IN_HOME.map((path) =>
    path.replace(/^\.config(?=\/)/, XDG_CONFIG_HOME || '$&').replace(/^\.local\/share/, XDG_DATA_HOME || '$&'),
  );
  const named = HIDDEN_BY_VARIABLE.flatMap((name) => process.env[name]?.split(delimiter) ?? []);
  return [...HIDDEN_IN_HOME, ...moved, ...named]
    .filter((path) => path && path !== '/dev/null')
    .map((path) => resolve(home, path));
}

/** A repository's objects, and those that it borrows in turn. Not its configuration, which may hold a login. */
function objectsOf(common: string): string[] {
  const borrowed = textOf(join(common, 'objects/info/alternates')).split('\n').filter(Boolean);
  return [
    join(common, 'objects'),
    join(common, 'lfs/objects'),
    ...borrowed.map((path) => resolve(common, 'objects', path)),
  ];
}

/** All that a program needs of the place where it is installed. */
export function installationOf(program: string): string[] {
  const real = existsSync(program) ? realpathSync(program) : program;
  return [program, real].map((path) => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? dirname(path));
}

/** For `wave coord`. Its package may be the user's checkout itself. */
function ownFiles(): string[] {
  const folder = resolve(createRequire(import.meta.url).resolve('#cli'), '../../../..');
  const enclosing = /^.*?\/node_modules(?=\/)/.exec(folder) ?? [];
  return [
    ...enclosing,
    ...['dist', 'package.json', 'node_modules'].map((name) => join(folder, name)),
    dirname(process.execPath),
  ];
}

/** Gives package managers a cache in the sandbox, with the user's settings and none of their tokens. */
function cacheEnvironment(
  room: Room,
  home: string,
  { read, write }: Pick<Policy, 'read' | 'write'>,
): Record<string, string> {
  const cache = cacheOf(room);
  // npm warns of pnpm's setting.
  const isUsed = (name: string): boolean => !name.endsWith('store_dir') || existsSync(join(room.dir, 'pnpm-lock.yaml'));
  const own = Object.entries(CACHES)
    .filter(([name]) => isUsed(name))
    .filter(([, usual]) => !write.some((path) => pathWithin(path, join(home, usual)) !== null));
  const env = Object.fromEntries(own.map(([name]) => [name, join(cache, name.toLowerCase().replace(/^pnpm/, 'npm'))]));
  const copy = (from: string, to: string): void => {
    const text = textOf(from)
      .replace(/^.*(_auth|password|token|secret).*$/gim, '')
      .replace(/(?<=\/\/)[^/\s]*@/g, '');
    if (!existsSync(join(cache, to))) writeBelow(cache, to, text);
  };
  if (env.CARGO_HOME)
    copy(join(process.env.CARGO_HOME ?? join(home, '.cargo'), 'config.toml'), 'cargo_home/config.toml');
  if (!read.includes(join(home, '.npmrc'))) {
    copy(process.env.NPM_CONFIG_USERCONFIG ?? join(home, '.npmrc'), 'npmrc');
    env.NPM_CONFIG_USERCONFIG = join(cache, 'npmrc');
  }
  const browsers = join(home, '.cache/ms-playwright');
  return { ...env, ...(existsSync(browsers) && { PLAYWRIGHT_BROWSERS_PATH: browsers }) };
}

/** The user's variables that a worktree's programs get, with those that lead into their checkout led into it. */
function inheritedEnvironment({ place, config }: Site, dir: string): Record<string, string> {
  const all = Object.entries({ ...strippedEnvironment(), ...repointedEnvironment(place.root, dir) }) as [
    string,
    string,
  ][];
  return Object.fromEntries(
    all.filter(([name, value]) => !config.sandbox?.enabled || isPassedIn(name, value, config.sandbox.env)),
  );
}

export const proxyOf = (env: NodeJS.ProcessEnv): Policy['proxy'] => ({
  http: env.HTTP_PROXY ?? env.http_proxy,
  https: env.HTTPS_PROXY ?? env.https_proxy,
  noProxy: env.NO_PROXY ?? env.no_proxy,
});

/** Undefined where the sandbox is off. */
export async function worktreePolicy(site: Site, room: Room): Promise<Policy | undefined> {
  const { place, config } = site;
  if (!config.sandbox?.enabled) return undefined;
  const home = homedir();
  const paths = (list: string[]): string[] => list.map((path) => resolve(place.home, path.replace(/^~(?=\/|$)/, home)));
  const [read, write] = [paths(config.sandbox.read), paths(config.sandbox.write)];
  const commons = await Promise.all([place.root, place.home].map(commonDirOf));
  const checkouts = [
    place.root,
    place.home,
    ...commons.map((common) => (basename(common) === '.git' ? dirname(common) : common)),
  ];
  // On Linux a hidden folder is an empty one in memory, which makes /tmp private.
  const system = IS_LINUX ? ['/tmp', '/run', '/var/run'] : [];
  const hidden = [...secretPaths(home), ...system, waveHome(), ...checkouts].filter((path) => !read.includes(path));
  hidden.push(...paths(config.sandbox.hide));

  const [cache, temporary] = [cacheOf(room), IS_LINUX ? '/tmp' : join(place.dir, 'tmp')];
  for (const folder of [cache, place.scratch, temporary, ...write.filter((path) => !existsSync(path))])
    mkdirSync(folder, { recursive: true });
  const inherited = inheritedEnvironment(site, room.dir);
  const stores = Object.values(room.submodules ?? {}).map(({ store }) => store);
  // Only the private /tmp and /run hide these, and they are no secret.
  const tools = [
    home,
    '/run/current-system',
    ...(inherited.PATH ?? '')
      .split(delimiter)
      .filter(isAbsolute)
      .map((path) => path.replace(/\/bin$/, '')),
  ];
  const isOpen = (path: string): boolean =>
    !system.includes(path) &&
    system.some((folder) => pathWithin(folder, path) !== null) &&
    !hidden.some((folder) => !system.includes(folder) && pathWithin(folder, path) !== null);
  return {
    write: [room.dir, gitDirOf(room), cache, place.scratch, ...(IS_LINUX ? [] : [temporary]), ...write],
    hide: [...new Set([...hidden, ...hostSockets(hidden, tools.filter(isOpen))])].filter((path) => existsSync(path)),
    read: [...[commons[0] ?? '', ...stores].flatMap(objectsOf), ...ownFiles(), ...tools.filter(isOpen), ...read].filter(
      (path) => existsSync(path),
    ),
    hosts: [...new Set([...(await registryHosts(place.root)), ...config.sandbox.network])],
    proxy: proxyOf(process.env),
    env: {
      ...inherited,
      ...cacheEnvironment(room, home, { read, write }),
      TMPDIR: temporary,
      GIT_CONFIG_GLOBAL: join(gitDirOf(room), IDENTITY),
      NODE_USE_ENV_PROXY: '1',
    },
    withheld: Object.keys(strippedEnvironment()).filter((name) => !(name in inherited)),
    logins: [],
  };
}
