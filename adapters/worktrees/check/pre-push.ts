import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { WaveError } from '../../../domain/base/errors.js';
import { shellWord, slug } from '../../../domain/base/text.js';
import type { CheckResult } from '../../../domain/task/evidence.js';
import { holdsPlaceholder } from '../../git/placeholders.js';
import { hasHook, readRepository, settingOf, withoutLogin } from '../../git/settings.js';
import { nullId } from '../../git/trees.js';
import { endRuns } from '../../processes/end-runs.js';
import { saveJson } from '../../system/files.js';
import { runShell } from '../make/shell.js';
import { gitIn } from '../make/worktree-git.js';
import { ensurePrepared, removeWorktree } from '../make/worktrees.js';
import type { GitWorkspace, Workspace } from '../place/place.js';
import { loadRecord, type Worktree } from '../place/record.js';
import type { Remote } from '../place/remote.js';
import { type OutgoingCommit, published, refuseSecrets } from './refuse-secrets.js';

// Wave runs the `pre-push` hook itself, in a checkout of the commit to push, and then pushes with no hook.

export interface Push {
  branch: string;
  commit: string;
  /** Where origin has the branch. */
  expected: string | null;
}

/** The name under which the hook is listed among the checks. */
const PRE_PUSH = 'git hook run pre-push';

const passFile = ({ place }: GitWorkspace, { branch, commit }: Push): string =>
  join(place.dir, `pre-push-${commit}-${slug(branch)}.json`);

/** Runs the hook that this checkout has, if any, with git's usual input. Returns its failure. */
export async function runPrePush(
  workspace: Workspace,
  worktree: Worktree,
  push: Push,
  key: string,
): Promise<CheckResult | null> {
  const { branch, commit, expected } = push;
  const args = ['rev-parse', '--path-format=absolute', '--git-path', 'hooks/pre-push'];
  const hook = await gitIn(workspace, worktree).git(args);
  if (existsSync(hook)) {
    const url = withoutLogin(settingOf(await readRepository(workspace.place.root), 'remote.origin.url') ?? '');
    const line = `refs/heads/${branch} ${commit} refs/heads/${branch} ${expected ?? nullId(commit)}`;
    // Wave uploads large files itself, with the push.
    const command = `[ ! -x ${shellWord(hook)} ] || echo ${shellWord(line)} | GIT_LFS_SKIP_PUSH=1 ${shellWord(hook)} origin ${shellWord(url)}`;
    const { ok, excerpt, log } = await runShell(workspace, `pre-push-${key}`, command, worktree);
    if (!ok) return { command: PRE_PUSH, result: 'failed', excerpt, log };
  }
  await saveJson(passFile(workspace, push), {});
  return null;
}

/** The one way to push a commit. The commit must be free of secrets and placeholders, and pass the `pre-push` hook. */
export async function pushChecked(
  workspace: Workspace,
  remote: Remote,
  push: Push & Omit<OutgoingCommit, 'head'>,
): Promise<void> {
  const { root, dir, runs } = workspace.place;
  if (await holdsPlaceholder(root, push.commit, (await published(workspace, push.base)).before))
    throw new WaveError(
      `${push.branch} holds a placeholder of the \`local\` executor, so it was not pushed. Park its row.`,
    );
  await refuseSecrets(workspace, { ...push, head: push.commit });
  if (!existsSync(passFile(workspace, push)) && hasHook(await readRepository(root), 'pre-push')) {
    const [seat, key] = [join(dir, 'push'), `push-${randomUUID().slice(0, 8)}`];
    // An earlier try may have left the hook running there.
    if (await loadRecord(seat)) await endRuns(runs).then(() => removeWorktree(root, seat));
    try {
      const worktree = await ensurePrepared(workspace, seat, { commit: push.commit }, key);
      const failure = await runPrePush(workspace, worktree, push, key);
      if (failure) throw new WaveError(`The pre-push hook refused to push ${push.branch}:\n${failure.excerpt}`);
    } finally {
      if (!workspace.watch.signal.aborted) await removeWorktree(root, seat);
    }
  }
  await remote.push(push.branch, push.commit, push.expected);
}
