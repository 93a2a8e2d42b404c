import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../../domain/base/text.js';
import { updateRefs } from '../../git/repository.js';
import { findSecrets } from '../../git/secrets/search.js';
import { type GitRepository, parseSettings, readRepository, withoutLogin } from '../../git/settings.js';
import { listTree, MODE } from '../../git/trees.js';
import { clearWay } from '../../system/untrusted-files.js';
import type { GitWorkspace } from '../place/place.js';
import { gitDirOf, type Worktree } from '../place/record.js';
import { linkGitDir, makeGitDir, writeRefs } from './git-dir.js';
import { importCommit } from './import-commits.js';
import { type Declared, declaredAt, declaredIn, isPublished, obtain, storeOf, vetted } from './submodule-stores.js';
import { gitIn, type WorktreeGit } from './worktree-git.js';

async function pinnedIn(parent: GitRepository, commit: string): Promise<(Declared & { pin: string })[]> {
  const declared = await declaredAt(parent, commit);
  if (!declared.length) return [];
  const paths = declared.map(({ path }) => path);
  const entries = await listTree(parent.common, commit, paths, '--full-tree');
  return declared.flatMap((module) => {
    const entry = entries.find(({ mode, path }) => mode === MODE.submodule && path === module.path);
    return entry ? { ...module, pin: entry.id } : [];
  });
}

/** Puts every submodule, at any depth, at its pinned commit. A submodule that is there already is left alone. */
export async function fillSubmodules(
  workspace: GitWorkspace,
  repository: GitRepository,
  worktree: Worktree,
  commit: string,
): Promise<Worktree['submodules']> {
  const filled: Worktree['submodules'] = {};
  async function fillBelow(parent: GitRepository, at: string, folder: string, gitDir: string): Promise<void> {
    if (!existsSync(join(worktree.dir, folder, '.gitmodules'))) return;
    const pinned = await pinnedIn(parent, at);
    for (const module of folder ? pinned : await vetted(workspace, parent, pinned)) {
      const { name, url, pin } = module;
      const [path, own] = [join(folder, module.path), join(gitDir, 'modules', name)];
      const store = await storeOf(workspace, parent, module);
      await obtain(workspace, store, module, pin);
      const source = await readRepository(store);
      const known = worktree.submodules[path];
      filled[path] = known?.pin === pin ? known : { store, url, pin };
      if (known?.pin !== pin) {
        const [dir, ownDir] = [join(worktree.dir, path), join(gitDirOf(worktree), own)];
        clearWay(worktree.dir, path);
        clearWay(gitDirOf(worktree), own);
        await makeGitDir(source, ownDir, [['core.worktree', dir]]);
        await writeRefs(source, ownDir, pin);
        linkGitDir(source.common, dir, ownDir);
        await gitIn(workspace, { dir: worktree.dir, submodules: filled }, path).readTree(source, pin);
        await gitIn(workspace, worktree, folder).run(['config', '--', `submodule.${name}.url`, withoutLogin(url)]);
      }
      await fillBelow({ ...source, root: join(parent.root, module.path) }, pin, path, own);
    }
  }
  await fillBelow(repository, commit, '', '');
  return filled;
}

const statusIn = (here: WorktreeGit): Promise<string> =>
  here.git(['status', '--porcelain', '--untracked-files=all', '--ignore-submodules=all']);

/** Notes what the set-up has left in each submodule, so that it is not taken for an agent's work. */
export async function noteSubmodules(workspace: GitWorkspace, worktree: Worktree): Promise<Worktree['submodules']> {
  const noted = Object.entries(worktree.submodules).map(async ([path, module]) => [
    path,
    { ...module, status: await statusIn(gitIn(workspace, worktree, path)) },
  ]);
  return Object.fromEntries(await Promise.all(noted));
}

/** The submodules that the worktree was given, and those that an agent has added. */
export async function presentSubmodules(workspace: GitWorkspace, worktree: Worktree): Promise<Worktree['submodules']> {
  const all = { ...worktree.submodules };
  if (existsSync(join(worktree.dir, '.gitmodules'))) {
    const args = ['config', '--file=.gitmodules', '--list', '-z'];
    const entries = await gitIn(workspace, worktree).paths(args, { expect: [1, 128] });
    const parent = await readRepository(workspace.place.root);
    for (const module of await vetted(workspace, parent, declaredIn(parent, parseSettings(entries))))
      all[module.path] ??= { store: await storeOf(workspace, parent, module), url: module.url, pin: '' };
  }
  return Object.fromEntries(Object.entries(all).filter(([path]) => existsSync(join(worktree.dir, path, '.git'))));
}

/** Keeps what an agent did in submodules that no other machine could get, and says where each such commit is. */
export async function keepStrandedWork(
  workspace: GitWorkspace,
  worktree: Worktree,
  present: Worktree['submodules'],
): Promise<string[]> {
  const stranded: string[] = [];
  for (const [path, module] of Object.entries(present).reverse()) {
    const here = gitIn(workspace, worktree, path);
    const status = await statusIn(here);
    if (status && status !== module.status) {
      await here.run(['add', '--all']);
      await here.run(['commit', '--no-verify', '--message', 'Uncommitted work of an agent']);
    }
    const head = await here.git(['rev-parse', 'HEAD']);
    if (head === module.pin || (await isPublished(workspace, module, head))) continue;
    await importCommit(here, module.store, head);
    await updateRefs(module.store, [`update refs/wave/saved/${head.slice(0, 12)} ${head}`]);
    const push = `git -C ${shellWord(module.store)} push origin ${head}:refs/heads/BRANCH`;
    const before = [...(module.pin ? [module.pin] : []), '--remotes'];
    const [secret] = await findSecrets(module.store, workspace.config, { head, before }, workspace.place.root);
    // Wave does not make that push, so it must not advise one that carries a secret.
    const kept = secret
      ? ` as ${head} in ${module.store}, but do not push it: ${secret.where} holds ${secret.what}`
      : `: \`${push}\` publishes it`;
    stranded.push(`The submodule ${path} has work that its own repository lacks. It is kept${kept}.`);
  }
  return stranded;
}
