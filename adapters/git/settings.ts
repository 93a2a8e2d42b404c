import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { expandHome } from '../system/home.js';
import { readOnce } from '../system/read-once.js';
import { git, gitPaths } from './git.js';

/** A key of git's configuration. A bare key has no value. */
export type GitSetting = [key: string, value: string | undefined];

/** A repository of the user's, as their own git sees it. */
export interface GitRepository {
  root: string;
  /** The git directory. For a linked worktree, the one that all worktrees share. */
  common: string;
  /** The repository's settings and the user's, with every include resolved. */
  settings: GitSetting[];
}

const commonDirs = new Map<string, string>();

export async function commonDirOf(root: string): Promise<string> {
  const common = commonDirs.get(root) ?? (await git(root, ['rev-parse', '--path-format=absolute', '--git-common-dir']));
  commonDirs.set(root, common);
  return common;
}

/** The entries that `git config --list -z` printed. */
export const parseSettings = (entries: string[]): GitSetting[] =>
  entries.map((entry) => {
    const cut = entry.indexOf('\n');
    return cut < 0 ? [entry, undefined] : [entry.slice(0, cut), entry.slice(cut + 1)];
  });

export async function readRepository(root: string): Promise<GitRepository> {
  const listing = readOnce(`settings ${root}`, () => gitPaths(root, ['config', '--list', '-z']));
  const [common, entries] = await Promise.all([commonDirOf(root), listing]);
  return { root, common, settings: parseSettings(entries) };
}

export function settingOf({ settings }: Pick<GitRepository, 'settings'>, key: string): string | undefined {
  const found = settings.findLast(([name]) => name === key);
  return found && (found[1] ?? 'true');
}

export const isOn = (repository: GitRepository, key: string): boolean =>
  /^(true|yes|on|1)$/i.test(settingOf(repository, key) ?? '');

export const withoutLogin = (url: string): string => url.replace(/^(https?:\/\/)[^/]*@/i, '$1');

/** The folder in which git looks for the repository's hooks. */
export function hooksFolder(repository: GitRepository): string {
  const named = settingOf(repository, 'core.hookspath');
  return named ? resolve(repository.root, expandHome(named)) : join(repository.common, 'hooks');
}

/** Whether the user's git would run such a hook, other than the stubs of husky and Git LFS. */
export function hasHook(repository: GitRepository, name: string): boolean {
  const folder = hooksFolder(repository);
  const path = join(basename(folder) === '_' ? dirname(folder) : folder, name);
  return existsSync(path) && !/^#!.*\ncommand -v git-lfs.*\ngit lfs .*\n?$/.test(readFileSync(path, 'utf8'));
}

export const usesLfs = (repository: GitRepository): boolean =>
  settingOf(repository, 'filter.lfs.clean') !== undefined && existsSync(lfsFolder(repository));

export const lfsFolder = (repository: GitRepository): string =>
  resolve(repository.common, settingOf(repository, 'lfs.storage') ?? 'lfs');
