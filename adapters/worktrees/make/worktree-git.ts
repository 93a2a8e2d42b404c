import { join } from 'node:path';
import { once } from 'es-toolkit';
import pMap from 'p-map';
import type { GitCommand, GitResult } from '../../git/call.js';
import { git, runContainedGit, runGit } from '../../git/git.js';
import { PLAIN_DIFF } from '../../git/repository.js';
import type { GitRepository } from '../../git/settings.js';
import { settingOf, usesLfs } from '../../git/settings.js';
import type { Policy } from '../../processes/sandbox/policy.js';
import type { GitWorkspace } from '../place/place.js';
import { gitDirOf } from '../place/record.js';
import { worksAlone } from './git-alone.js';
import {
  gitAlonePolicy,
  isSandboxed,
  repointedEnvironment,
  type WorktreeFolder,
  worktreePolicy,
} from './worktree-policy.js';

// The one way to run git in a worktree. An agent can change the worktree's configuration and hooks, so git runs in the
// worktree's sandbox, and nothing that it says there is believed until `importCommit` has copied the objects.

type TimedCommand = GitCommand & { minutes: number };
type WorktreeOptions = Partial<Omit<TimedCommand, 'args'>>;

/**
 * A sandbox takes ten times as long to make as git takes to run. So commands that are asked for together, with no
 * `await` between them, share one. They run in the order of asking, and if one fails they all do.
 */
export interface WorktreeGit {
  /** The worktree's git directory, which also holds those of its submodules. */
  gitDir: string;
  run(args: string[], options?: WorktreeOptions): Promise<GitResult>;
  git(args: string[], options?: WorktreeOptions): Promise<string>;
  paths(args: string[], options?: WorktreeOptions): Promise<string[]>;
  /**
   * Makes the tracked files those of a commit. `from` is the repository whose objects are borrowed. `next` is a command
   * that shares its sandbox, and whose output is returned.
   */
  readTree(from: GitRepository, commit: string, next?: string[]): Promise<string>;
}

/** With these variables git fails where it lacks a file's content, so that the user's own git can fetch it. */
const NO_DOWNLOADS = { GIT_NO_LAZY_FETCH: '1', GIT_LFS_SKIP_SMUDGE: '0' };

/** Has the user's own git fetch what a partial clone or Git LFS has left on the server. */
async function fetchContents(repository: GitRepository, commit: string, minutes: number): Promise<void> {
  const { root, settings } = repository;
  if (settings.some(([key]) => /\.(promisor|partialclone)$/.test(key))) {
    const nothing = await git(root, ['hash-object', '-t', 'tree', '/dev/null']);
    await git(root, [...PLAIN_DIFF, '--shortstat', nothing, commit, '--'], { minutes });
  }
  if (usesLfs(repository) && settingOf(repository, 'remote.origin.url'))
    await git(root, ['lfs', 'fetch', 'origin', commit], { minutes }).catch(() => {});
}

/** Git in a worktree, or in the submodule at `path`. */
export function gitIn(workspace: GitWorkspace, folder: WorktreeFolder, path = ''): WorktreeGit {
  const { place, config } = workspace;
  const dir = join(folder.dir, path);
  const [whole, small] = [once(() => worktreePolicy(workspace, folder)), once(() => gitAlonePolicy(workspace, folder))];
  const policyNow = (): Promise<Policy | undefined> =>
    isSandboxed(workspace) && !path && worksAlone(gitDirOf(folder)) ? small() : whole();
  let gathering: { commands: TimedCommand[]; results: Promise<GitResult[]> } | null = null;

  async function runInTurn(commands: TimedCommand[]): Promise<GitResult[]> {
    const sandbox = await policyNow().finally(() => {
      gathering = null;
    });
    const minutes = Math.min(...commands.map((command) => command.minutes));
    if (sandbox) return runContainedGit(place.home, { dir, commands, sandbox, minutes });
    const repointed = repointedEnvironment(place.root, folder.dir);
    const runOne = ({ args, ...options }: TimedCommand): Promise<GitResult> =>
      runGit(dir, args, { ...options, env: { ...repointed, ...options.env } });
    return pMap(commands, runOne, { concurrency: 1 });
  }

  const run: WorktreeGit['run'] = async (args, options) => {
    const commands = gathering?.commands ?? [];
    const index = commands.push({ args, minutes: Math.max(5, config.git.minutes), ...options }) - 1;
    gathering ??= { commands, results: runInTurn(commands) };
    return (await gathering.results)[index] as GitResult;
  };
  return {
    gitDir: gitDirOf(folder),
    run,
    paths: async (args, options) => (await run(args, options)).stdout.split('\0').filter(Boolean),
    git: async (args, options) => (await run(args, options)).stdout.replace(/\n$/, ''),
    readTree(from, commit, next) {
      async function read(): Promise<string> {
        const reading = run(['read-tree', '--reset', '-u', commit], { env: NO_DOWNLOADS });
        const [, result] = await Promise.all([reading, next && run(next)]);
        return result?.stdout ?? '';
      }
      return read().catch(() => fetchContents(from, commit, config.git.minutes).then(read));
    },
  };
}
