import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Config } from '../../../domain/config/config.js';
import { HIDDEN_IN_SYSTEM, isPassedIn, NEEDED_BY_GIT, READ_BY_GIT } from '../../../domain/config/sandbox/defaults.js';
import { commonDirOf, type GitRepository, readRepository, settingOf } from '../../git/settings.js';
import { hiddenFolders, namedSecrets, visibleSockets } from '../../processes/sandbox/hidden.js';
import { credentialsIn, installedTools, ownFiles } from '../../processes/sandbox/installations.js';
import type { Policy } from '../../processes/sandbox/policy.js';
import { fetchedPrograms } from '../../processes/sandbox/programs.js';
import { shortDigest } from '../../system/digest.js';
import { textOf } from '../../system/files.js';
import { configHome, expandHome, waveHome } from '../../system/home.js';
import { strippedEnvironment } from '../../system/secrets/secrets.js';
import { isInAny, pathWithin } from '../../system/untrusted-files.js';
import { packageNeeds } from '../packages/package-managers.js';
import { packageFiles } from '../packages/project-files.js';
import { registryHosts } from '../packages/registries.js';
import type { GitWorkspace } from '../place/place.js';
import { cacheOf, gitDirOf, IDENTITY, type Worktree } from '../place/record.js';

// The sandbox policy of a worktree: what set-up, checks, hooks and filters may do there. An agent gets a little more.

export interface WorktreeFolder extends Pick<Worktree, 'dir'>, Partial<Pick<Worktree, 'submodules'>> {
  /** Nothing is installed there, so it need not wait until the package registries are known. */
  needsNoRegistry?: boolean;
}

export const isSandboxed = ({ config }: { config: Config }): boolean => config.sandbox.enabled;

const fromHome = (folder: string, path: string): string => resolve(folder, expandHome(path));

/** A repository's objects, and those that it borrows in turn. Its configuration may hold a login, and stays hidden. */
function objectsOf(common: string): string[] {
  const borrowed = textOf(join(common, 'objects/info/alternates')).split('\n').filter(Boolean);
  return [
    join(common, 'objects'),
    join(common, 'lfs/objects'),
    ...borrowed.map((path) => resolve(common, 'objects', path)),
  ];
}

/** The user's files that git reads. Git says nothing of a missing list of ignored files, and would commit them. */
function gitFiles(repository: GitRepository): string[] {
  const folder = join(configHome(), 'git');
  const named = ['core.excludesfile', 'core.attributesfile', 'core.hookspath', 'commit.template'].flatMap(
    (key) => settingOf(repository, key) || [],
  );
  return [join(folder, 'ignore'), join(folder, 'attributes'), ...named.map((path) => fromHome(repository.root, path))];
}

/** The user's variables that a worktree's programs get. Paths into the user's checkout are re-pointed at `dir`. */
function inheritedEnvironment({ place, config }: GitWorkspace, dir: string): Record<string, string> {
  const all = { ...strippedEnvironment(), ...repointedEnvironment(place.root, dir) } as Record<string, string>;
  return Object.fromEntries(Object.entries(all).filter(([name, value]) => isPassedIn(name, value, config.sandbox.env)));
}

/** macOS cannot give a private /tmp, and there the path of a Unix socket must fit in 104 bytes. */
const temporaryFolder = ({ place }: GitWorkspace): string =>
  process.platform === 'linux' ? '/tmp' : join(tmpdir(), `w${shortDigest(place.dir)}`);

export const proxyOf = (env: NodeJS.ProcessEnv): Policy['proxy'] => ({
  http: env.HTTP_PROXY ?? env.http_proxy,
  https: env.HTTPS_PROXY ?? env.https_proxy,
  noProxy: env.NO_PROXY ?? env.no_proxy,
});

/** These folders stay hidden, even where an entry of PATH leads into them. */
async function sealedFolders({ place, config }: GitWorkspace): Promise<string[]> {
  const commons = await Promise.all([place.root, place.home].map(commonDirOf));
  const checkouts = commons.map((path) => (basename(path) === '.git' ? dirname(path) : path));
  const named = config.sandbox.hide.map((path) => fromHome(place.home, path));
  return [waveHome(), place.root, place.home, ...checkouts, ...named];
}

const existing = (list: string[]): string[] => [...new Set(list)].filter((path) => existsSync(path));

/** For git that starts no other program: the worktree, the objects and git itself, with no tools and no network. */
export async function gitAlonePolicy(workspace: GitWorkspace, worktree: WorktreeFolder): Promise<Policy> {
  const [repository, sealed] = await Promise.all([readRepository(workspace.place.root), sealedFolders(workspace)]);
  const hidden = [...HIDDEN_IN_SYSTEM, homedir(), ...sealed, ...namedSecrets()];
  const { read, write } = workspace.config.sandbox;
  const opened = [...read, ...write].map((path) => fromHome(workspace.place.home, path));
  const shown = [
    ...NEEDED_BY_GIT,
    ...gitFiles(repository).filter((path) => !isInAny(sealed, path) || isInAny(opened, path)),
  ];
  return {
    isGitAlone: true,
    write: [worktree.dir, gitDirOf(worktree)],
    hide: existing(['/', ...hidden, ...visibleSockets(['/'], shown)]),
    read: existing([...shown, ...objectsOf(repository.common)]),
    hosts: [],
    proxy: {},
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => READ_BY_GIT.test(name))),
      PATH: '/usr/bin:/bin',
      GIT_CONFIG_GLOBAL: join(gitDirOf(worktree), IDENTITY),
    },
    withheld: [],
  };
}

/** Undefined where the sandbox is off. */
export async function worktreePolicy(workspace: GitWorkspace, worktree: WorktreeFolder): Promise<Policy | undefined> {
  const { place, config } = workspace;
  if (!isSandboxed(workspace)) return undefined;
  const paths = (list: string[]): string[] => list.map((path) => fromHome(place.home, path));
  const [read, write] = [paths(config.sandbox.read), paths(config.sandbox.write)];
  const [repository, sealed, files] = await Promise.all([
    readRepository(place.root),
    sealedFolders(workspace),
    packageFiles(place.root),
  ]);
  const [cache, temporary] = [cacheOf(worktree), temporaryFolder(workspace)];
  const own = [worktree.dir, gitDirOf(worktree), cache, place.scratch, ...(temporary === '/tmp' ? [] : [temporary])];
  for (const folder of [cache, place.scratch, temporary, ...write.filter((path) => !existsSync(path))])
    mkdirSync(folder, { recursive: true });

  const inherited = inheritedEnvironment(workspace, worktree.dir);
  const remotes = repository.settings.flatMap(([key, url]) => (/^remote\..*\.url$/.test(key) && url) || []);
  const folders = hiddenFolders();
  const packages = packageNeeds(files, { dir: worktree.dir, cache, read, write, hide: sealed });
  const tools = [...installedTools(inherited, folders), ...gitFiles(repository), ...packages.read].filter(
    (path) => !isInAny(sealed, path),
  );
  const hidden = [...folders, ...sealed, ...namedSecrets(), ...packages.hide, ...credentialsIn(tools)];
  const stores = Object.values(worktree.submodules ?? {}).map(({ store }) => store);
  const objects = [repository.common, ...stores].flatMap(objectsOf);
  // The stubs of git and cc on macOS note here which Xcode they lead to.
  const xcodeChoice = join(tmpdir(), 'xcrun_db');
  return {
    write: [...own, ...write.map((path) => realpathSync(path))],
    hide: existing([...hidden, ...visibleSockets(hidden, tools)]).filter((path) => !read.includes(path)),
    read: existing([...objects, ...ownFiles(), fetchedPrograms(), ...tools, ...read, ...write, xcodeChoice]),
    hosts: [
      ...new Set([...(worktree.needsNoRegistry ? [] : await registryHosts(files, remotes)), ...config.sandbox.network]),
    ],
    proxy: proxyOf(process.env),
    env: {
      ...inherited,
      ...packages.env,
      TMPDIR: temporary,
      TMPPREFIX: join(temporary, 'zsh'),
      GIT_CONFIG_GLOBAL: join(gitDirOf(worktree), IDENTITY),
      NODE_USE_ENV_PROXY: '1',
    },
    prelude: packages.prelude,
    withheld: Object.keys(strippedEnvironment()).filter((name) => !(name in inherited)),
  };
}

const NOT_A_PROJECT_PATH = /^(WAVE_.*|HOME|PWD|OLDPWD|TMPDIR|_)$/;

/** The variables that name paths in the user's checkout, such as an active environment's, re-pointed at `dir`. */
export function repointedEnvironment(root: string, dir: string): Record<string, string> {
  const repoint = (entry: string): string => {
    const way = isAbsolute(entry) ? pathWithin(root, entry) : null;
    return way !== null && existsSync(join(dir, way)) ? join(dir, way) : entry;
  };
  return Object.fromEntries(
    Object.entries(strippedEnvironment())
      .filter(([name, value]) => value?.includes(root) && !NOT_A_PROJECT_PATH.test(name))
      .map(([name, value = '']) => [name, value.split(delimiter).map(repoint).join(delimiter)]),
  );
}
