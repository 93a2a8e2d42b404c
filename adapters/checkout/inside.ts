import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { GitResult } from '../git/call.js';
import type { GitOptions } from '../git/git.js';
import { runGit } from '../git/git.js';
import { pathWithin } from '../system/files.js';
import { strippedEnvironment } from '../system/secrets.js';
import type { Site, Worktree } from './record.js';

// The one way to run git in a worktree. Its configuration and hooks are an agent's to change, so nothing that git
// says there is believed until the objects have been taken out.

const NOT_A_PROJECT_PATH = /^(WAVE_.*|HOME|PWD|OLDPWD|TMPDIR|_)$/;

/** The variables that lead into the user's checkout, such as an active environment's, led into `dir` instead. */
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

export interface Inside {
  run(args: string[], options?: GitOptions): Promise<GitResult>;
  git(args: string[], options?: GitOptions): Promise<string>;
  paths(args: string[], options?: GitOptions): Promise<string[]>;
}

/** Git in a worktree, or in the submodule at `path`. */
export function inside({ place, config }: Site, { dir }: Pick<Worktree, 'dir'>, path = ''): Inside {
  const run: Inside['run'] = (args, options = {}) =>
    runGit(join(dir, path), args, {
      minutes: Math.max(5, config.git.minutes),
      ...options,
      env: { ...repointedEnvironment(place.root, dir), ...options.env },
    });
  return {
    run,
    git: async (args, options) => (await run(args, options)).stdout.replace(/\n$/, ''),
    paths: async (args, options) => (await run(args, options)).stdout.split('\0').filter(Boolean),
  };
}

/** Makes room for a file below a folder that an agent has had, so that writing it follows none of its links. */
export function clearWay(folder: string, path: string): void {
  let parent = folder;
  for (const name of ['', ...path.split('/').filter(Boolean).slice(0, -1)]) {
    parent = join(parent, name);
    if (lstatSync(parent, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(parent, { force: true });
    mkdirSync(parent, { recursive: true });
  }
  rmSync(join(folder, path), { recursive: true, force: true });
}

export function writeBelow(folder: string, path: string, text: string): void {
  clearWay(folder, path);
  writeFileSync(join(folder, path), text, { flag: 'wx' });
}

/** Whether this is a plain file, reached through no link that leads out of the folder. */
export function isFileBelow(folder: string, path: string): boolean {
  const isFile = lstatSync(path, { throwIfNoEntry: false })?.isFile() === true;
  return isFile && pathWithin(realpathSync(folder), realpathSync(path)) !== null;
}
