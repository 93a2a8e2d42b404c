import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { messageOf, WaveError } from '../../../domain/base/errors.js';
import { shellWord } from '../../../domain/base/text.js';
import { git, gitPaths } from '../../git/git.js';
import { resolveCommit } from '../../git/repository.js';
import { commonDirOf, type GitRepository, type GitSetting, parseSettings, settingOf } from '../../git/settings.js';
import { defaultBranch } from '../../project/default-branch.js';
import { checkoutHome } from '../../system/checkout-identity.js';
import { shortDigest } from '../../system/digest.js';
import { oneAtATime } from '../../system/one-at-a-time.js';
import type { GitWorkspace } from '../place/place.js';
import type { Submodule } from '../place/record.js';

// Where a submodule's commits come from: the user's own copy if they have one, and otherwise one of Wave's.

export interface Declared {
  name: string;
  path: string;
  url: string;
  isNew?: boolean;
}

const isPlain = (path: string): boolean => path.split('/').every((part) => !/^(\.{0,2}|\.git)$/i.test(part));

function absoluteUrl(parent: GitRepository, url: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, server = '', path = ''] =
    /^(\w+:\/\/[^/]*|[^/]+:)?(.*)$/.exec(settingOf(parent, 'remote.origin.url') ?? parent.root) ?? [];
  return server + posix.join(path, url);
}

/** The submodules that a `.gitmodules` names, but for those that git would not update. */
export function declaredIn(parent: GitRepository, settings: GitSetting[]): Declared[] {
  const merged = { settings: [...settings, ...parent.settings] };
  return settings.flatMap(([key, path = '']) => {
    const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
    const of = (field: string): string | undefined => settingOf(merged, `submodule.${name}.${field}`);
    if (!name || !isPlain(name) || !isPlain(path) || of('update') === 'none' || of('active') === 'false') return [];
    return { name, path, url: absoluteUrl(parent, of('url') ?? '') };
  });
}

/**
 * Wave fetches submodules outside the sandbox, and lends the user's copies to it. So with the sandbox on, a submodule
 * that the default branch lacks keeps its URL only if the sandbox may reach that host, and never borrows from a copy.
 */
export async function vetted<Module extends Declared>(
  workspace: GitWorkspace,
  parent: GitRepository,
  modules: Module[],
): Promise<Module[]> {
  const { sandbox } = workspace.config;
  if (!sandbox.enabled || !modules.length) return modules;
  const base = await defaultBranch(parent.root, workspace.config);
  const lists = [base, `origin/${base}`].map((name) => declaredAt(parent, name));
  const known = (await Promise.all(lists)).flat();
  return modules.map((module) => {
    if (known.some(({ name, path, url }) => name === module.name && path === module.path && url === module.url))
      return module;
    const isAllowed = URL.canParse(module.url) && sandbox.network.includes(new URL(module.url).host);
    return { ...module, isNew: true, url: isAllowed ? module.url : '' };
  });
}

export async function declaredAt(parent: GitRepository, commit: string): Promise<Declared[]> {
  const args = ['config', '--blob', `${commit}:.gitmodules`, '--list', '-z'];
  return declaredIn(parent, parseSettings(await gitPaths(parent.common, args, { expect: [1, 128] })));
}

export async function storeOf(
  { place }: GitWorkspace,
  parent: GitRepository,
  { name, path, url, isNew }: Declared,
): Promise<string> {
  if (!isNew && existsSync(join(parent.root, path, '.git'))) return commonDirOf(join(parent.root, path));
  if (!isNew && existsSync(join(parent.common, 'modules', name, 'HEAD'))) return join(parent.common, 'modules', name);
  const store = join(checkoutHome(place.home), 'submodules', shortDigest(url));
  await oneAtATime(store, async () => {
    if (existsSync(join(store, 'HEAD'))) return;
    await mkdir(store, { recursive: true });
    await git(store, ['init', '--bare']);
    await git(store, ['config', '--', 'remote.origin.url', url]);
  });
  return store;
}

const PUBLISHED = 'refs/wave/published/';

function fetchInto({ config }: GitWorkspace, store: string, url: string, what: string[]): Promise<string> {
  if (!url) return Promise.reject(new WaveError('It has no address whose host is in sandbox.network.'));
  // The address is the repository's to choose, so git's rules for a submodule's apply.
  const options = { minutes: config.git.minutes, env: { GIT_PROTOCOL_FROM_USER: '0' } };
  const flags = ['--no-tags', '--prune', '--no-recurse-submodules', '--no-write-fetch-head'];
  return oneAtATime(store, () => git(store, ['fetch', ...flags, '--', url, ...what], options));
}

const fetchAll = (workspace: GitWorkspace, store: string, url: string): Promise<string> =>
  fetchInto(workspace, store, url, [`+refs/heads/*:${PUBLISHED}heads/*`, `+refs/tags/*:${PUBLISHED}tags/*`]);

export async function obtain(
  workspace: GitWorkspace,
  store: string,
  { name, path, url }: Declared,
  pin: string,
): Promise<void> {
  try {
    if (!(await resolveCommit(store, pin))) await fetchAll(workspace, store, url);
    if (!(await resolveCommit(store, pin))) await fetchInto(workspace, store, url, [`${pin}:refs/wave/pinned/${pin}`]);
  } catch (error) {
    const leaveOut = `git config ${shellWord(`submodule.${name}.update`)} none`;
    throw new WaveError(
      `The submodule ${path} needs commit ${pin.slice(0, 12)}, which is not on this machine and cannot be fetched. Run \`git submodule update --init\`, or leave it out with \`${leaveOut}\`.\n${messageOf(error)}`,
    );
  }
}

/** Whether anyone who clones the submodule gets this commit. */
export async function isPublished(
  workspace: GitWorkspace,
  { store, url }: Pick<Submodule, 'store' | 'url'>,
  commit: string,
): Promise<boolean> {
  // If the server is out of reach, what was last fetched from it decides.
  await fetchAll(workspace, store, url).catch(() => {});
  if (!(await resolveCommit(store, commit))) return false;
  return (
    (await git(store, ['for-each-ref', '--count=1', '--contains', commit, PUBLISHED, 'refs/remotes/origin/'])) !== ''
  );
}
