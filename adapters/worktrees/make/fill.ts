import { rm } from 'node:fs/promises';
import { execa } from 'execa';
import { type GitRepository, readRepository } from '../../git/settings.js';
import type { GitWorkspace } from '../place/place.js';
import { gitDirOf, saveRecord, type Worktree } from '../place/record.js';
import { inheritSettings, initGitDir, makeGitDir, settingsDigest } from './git-dir.js';
import { copyPrivateHooks, runPostCheckout } from './hooks.js';
import { fillSubmodules } from './submodules.js';
import { gitIn } from './worktree-git.js';

/** Lays out a commit, whole, in an empty worktree. */
export async function fill(
  workspace: GitWorkspace,
  repository: GitRepository,
  worktree: Worktree,
  commit: string,
  branch?: string,
): Promise<Worktree> {
  await initGitDir(repository, worktree.dir, gitDirOf(worktree), commit, branch);
  await gitIn(workspace, worktree).readTree(repository, commit);
  const hooks = await copyPrivateHooks(repository, worktree);
  const submodules = await fillSubmodules(workspace, repository, worktree, commit);
  await runPostCheckout(workspace, repository, worktree, commit);
  return { ...worktree, submodules, hooks, habits: settingsDigest(repository) };
}

/** Takes over the user's changed settings and hooks. A user who mends one, and retries, expects it to count. */
export async function refreshSettings(repository: GitRepository, worktree: Worktree): Promise<Worktree> {
  const habits = settingsDigest(repository);
  if (habits === worktree.habits) return worktree;
  // With no digest on record, as after a person has had the worktree, the whole configuration is made again.
  if (worktree.habits) inheritSettings(repository, gitDirOf(worktree));
  else await makeGitDir(repository, gitDirOf(worktree));
  return saveRecord({ ...worktree, habits, hooks: await copyPrivateHooks(repository, worktree) });
}

/** Puts a worktree that is in use on its branch at another commit. The caller has saved what it held. */
export async function moveTo(
  workspace: GitWorkspace,
  worktree: Worktree,
  branch: string,
  commit: string,
): Promise<Worktree> {
  const repository = await readRepository(workspace.place.root);
  const here = gitIn(workspace, worktree);
  const checkout = ['-c', 'core.hooksPath=/dev/null', 'checkout', '--force', '-B', branch, commit];
  await here.readTree(repository, commit, checkout);
  const submodules = await fillSubmodules(workspace, repository, worktree, commit);
  return saveRecord({ ...worktree, submodules, synced: commit });
}

/** Removes folders, even those that their owner cannot empty as they are, such as Go's module cache. */
export async function removeAll(...paths: string[]): Promise<void> {
  for (const path of paths) {
    await rm(path, { recursive: true, force: true }).catch(async () => {
      await execa('chmod', ['-R', 'u+rwx', path], { reject: false });
      await rm(path, { recursive: true, force: true });
    });
  }
}
