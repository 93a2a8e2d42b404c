import { join } from 'node:path';
import type { GitResult } from '../../git/call.js';
import { type GitOptions, runGit } from '../../git/git.js';
import type { Policy } from '../../processes/sandbox/policy.js';
import type { GitWorkspace } from '../place/record.js';
import { repointedEnvironment, type WorktreeFolder, worktreePolicy } from './worktree-policy.js';

// The one way to run git in a worktree. Its configuration and hooks are an agent's to change, so nothing that git
// says there is believed until the objects have been taken out.

export interface WorktreeGit {
  run(args: string[], options?: GitOptions): Promise<GitResult>;
  git(args: string[], options?: GitOptions): Promise<string>;
  paths(args: string[], options?: GitOptions): Promise<string[]>;
}

/** Git in a worktree, or in the submodule at `path`. */
export function gitIn(workspace: GitWorkspace, folder: WorktreeFolder, path = ''): WorktreeGit {
  const { place, config } = workspace;
  let policy: Promise<Policy | undefined> | undefined;
  const run: WorktreeGit['run'] = async (args, options = {}) => {
    policy ??= worktreePolicy(workspace, folder);
    const sandbox = await policy;
    return runGit(join(folder.dir, path), args, {
      minutes: Math.max(5, config.git.minutes),
      ...options,
      env: { ...(!sandbox && repointedEnvironment(place.root, folder.dir)), ...options.env },
      contained: sandbox && { sandbox, checkout: place.home },
    });
  };
  return {
    run,
    git: async (args, options) => (await run(args, options)).stdout.replace(/\n$/, ''),
    paths: async (args, options) => (await run(args, options)).stdout.split('\0').filter(Boolean),
  };
}
