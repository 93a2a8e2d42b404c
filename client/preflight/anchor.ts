import { existsSync } from 'node:fs';
import { git, runGit } from '../../adapters/git/git.js';
import type { Project } from '../../adapters/project/project.js';
import { withPreflightPlace } from '../../adapters/worktrees/check/preflight-place.js';
import { ensureProbe } from '../../adapters/worktrees/make/worktrees.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import type { Worktree } from '../../adapters/worktrees/place/record.js';

/**
 * Whether a checkout of the branch, here or as origin was last seen to have it, takes more than git: submodules, or
 * filters such as git-crypt and LFS.
 */
export async function checkoutMayFail(root: string, branch: string): Promise<boolean> {
  const tips = await git(root, [
    'for-each-ref',
    '--format=%(objectname)',
    `refs/heads/${branch}`,
    `refs/remotes/origin/${branch}`,
  ]);
  if (!tips) return false;
  const paths = [':(glob)**/.gitattributes', '.gitmodules'];
  const search = ['grep', '-l', '-E', '(^|[[:space:]])filter=|^\\[submodule', ...tips.split('\n'), '--', ...paths];
  const own = await git(root, ['rev-parse', '--path-format=absolute', '--git-path', 'info/attributes']);
  return existsSync(own) || (await runGit(root, search, { expect: [1] })).exitCode === 0;
}

export function inPreflight<T>(
  { root, config }: Pick<Project, 'root' | 'config'>,
  signal: AbortSignal,
  use: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  return withPreflightPlace(root, (ref, place) => use({ ref, place, config, watch: { signal, tethered: true } }));
}

/** A checkout with the files of `worktree.copy`, in which the set-up has yet to run. */
export function bareProbe(workspace: Workspace, commit: string): Promise<Worktree> {
  const { config } = workspace;
  const worktree = { ...config.worktree, setup: [], reuse: false };
  return ensureProbe({ ...workspace, config: { ...config, worktree } }, commit, 'anchor');
}
