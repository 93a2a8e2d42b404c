import { existsSync } from 'node:fs';
import { git, runGit } from '../../adapters/git/git.js';
import { requireFilters } from '../../adapters/project/filters.js';
import type { Project } from '../../adapters/project/project.js';
import { runChecks } from '../../adapters/worktrees/check/checks.js';
import { findLeaks } from '../../adapters/worktrees/check/leaks/leaks.js';
import { withPreflightPlace } from '../../adapters/worktrees/check/preflight-place.js';
import { SetUpError } from '../../adapters/worktrees/make/set-up.js';
import { ensureProbe } from '../../adapters/worktrees/make/worktrees.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { WaveError } from '../../domain/base/errors.js';
import { verifyCommands } from '../../domain/task/check-commands.js';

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
  return withPreflightPlace(root, (ref, place) =>
    use({ ref, place, config, watch: { heartbeat: () => {}, signal, tethered: true } }),
  );
}

function failureOn(project: Project, anchor: string, signal: AbortSignal): Promise<string | null> {
  return inPreflight(project, signal, async (workspace) => {
    await requireFilters(project.root);
    try {
      const { dir } = await ensureProbe(workspace, anchor, 'anchor');
      const leaks = await findLeaks(project.root, dir);
      if (leaks.length > 0) throw new WaveError(leaks.join('\n'));
    } catch (error) {
      if (error instanceof SetUpError) return error.message;
      throw error;
    }
    const checks = await runChecks(workspace, 'anchor', anchor, verifyCommands(project.config));
    const failed = checks.filter(({ result }) => result === 'failed');
    return failed.map(({ command, excerpt }) => `The check \`${command}\` failed:\n${excerpt}`).join('\n') || null;
  });
}

/**
 * Runs the set-up and the `verify` checks on the anchor, and throws if one fails. With `allowRed` it returns what failed,
 * and throws only for what no row could mend: a checkout that cannot be made, or that leads into the user's.
 */
export async function tryAnchor(
  project: Project,
  anchor: string,
  { signal, where, allowRed }: { signal: AbortSignal; where: string; allowRed?: boolean },
): Promise<string | null> {
  const red = await failureOn(project, anchor, signal);
  if (!red || allowRed) return red;
  throw new WaveError(`${red}\nThat is on ${where}, before any change. Fix it, or pass --allow-red.`);
}
