import { rm } from 'node:fs/promises';
import { execa } from 'execa';
import { git } from '../../git/git.js';
import { PLAIN_DIFF } from '../../git/repository.js';
import { type GitRepository, readRepository, settingOf, usesLfs } from '../../git/settings.js';
import { type GitWorkspace, gitDirOf, saveRecord, type Worktree } from '../place/record.js';
import { inheritSettings, linkGitDir, makeGitDir, settingsDigest, writeRefs } from './git-dir.js';
import { copyPrivateHooks, runPostCheckout } from './hooks.js';
import { fillSubmodules } from './submodules.js';
import { gitIn, type WorktreeGit } from './worktree-git.js';

/** Has the user's own git fetch what a partial clone or Git LFS has left on the server. */
async function fetchContents({ config }: GitWorkspace, repository: GitRepository, commit: string): Promise<void> {
  const { root, settings } = repository;
  const options = { minutes: config.git.minutes };
  if (settings.some(([key]) => /\.(promisor|partialclone)$/.test(key))) {
    const nothing = await git(root, ['hash-object', '-t', 'tree', '/dev/null']);
    await git(root, [...PLAIN_DIFF, '--shortstat', nothing, commit, '--'], options);
  }
  if (usesLfs(repository) && settingOf(repository, 'remote.origin.url'))
    await git(root, ['lfs', 'fetch', 'origin', commit], options).catch(() => {});
}

/** Makes the tracked files those of a commit. `from` is the repository that `here` borrows from. */
export async function readTree(
  workspace: GitWorkspace,
  from: GitRepository,
  here: WorktreeGit,
  commit: string,
): Promise<void> {
  const read = (): Promise<unknown> =>
    here.run(['read-tree', '--reset', '-u', commit], { env: { GIT_NO_LAZY_FETCH: '1', GIT_LFS_SKIP_SMUDGE: '0' } });
  await read().catch(async () => {
    await fetchContents(workspace, from, commit);
    await read();
  });
}

/** Lays out a commit, whole, in an empty worktree. */
export async function fill(
  workspace: GitWorkspace,
  repository: GitRepository,
  worktree: Worktree,
  commit: string,
  branch?: string,
): Promise<Worktree> {
  const gitDir = gitDirOf(worktree);
  await makeGitDir(repository, gitDir);
  await writeRefs(repository, gitDir, commit, branch);
  linkGitDir(repository.common, worktree.dir, gitDir);
  await readTree(workspace, repository, gitIn(workspace, worktree), commit);
  const hooks = await copyPrivateHooks(repository, worktree);
  const submodules = await fillSubmodules(workspace, repository, worktree, commit, readTree);
  await runPostCheckout(workspace, repository, worktree, commit);
  return { ...worktree, submodules, hooks, habits: settingsDigest(repository) };
}

/** A user who mends a hook or a setting, and retries, expects it to count. */
export async function refreshSettings(repository: GitRepository, worktree: Worktree): Promise<Worktree> {
  const habits = settingsDigest(repository);
  if (habits === worktree.habits) return worktree;
  // With none, as after a person has had it, the whole configuration is made again.
  if (worktree.habits) inheritSettings(repository, gitDirOf(worktree));
  else await makeGitDir(repository, gitDirOf(worktree));
  return saveRecord({ ...worktree, habits, hooks: await copyPrivateHooks(repository, worktree) });
}

/** Puts a worktree that is in use on its branch at another commit. Whatever it holds must have been saved. */
export async function moveTo(
  workspace: GitWorkspace,
  worktree: Worktree,
  branch: string,
  commit: string,
): Promise<Worktree> {
  const repository = await readRepository(workspace.place.root);
  const here = gitIn(workspace, worktree);
  await readTree(workspace, repository, here, commit);
  await here.run(['-c', 'core.hooksPath=/dev/null', 'checkout', '--force', '-B', branch, commit]);
  const submodules = await fillSubmodules(workspace, repository, worktree, commit, readTree);
  return saveRecord({ ...worktree, submodules, synced: commit });
}

/** A program may leave folders that even their owner cannot empty, as Go's module cache does. */
export async function removeAll(...paths: string[]): Promise<void> {
  for (const path of paths) {
    await rm(path, { recursive: true, force: true }).catch(async () => {
      await execa('chmod', ['-R', 'u+rwx', path], { reject: false });
      await rm(path, { recursive: true, force: true });
    });
  }
}
