import { existsSync, readdirSync, statSync } from 'node:fs';
import { cp, realpath, symlink, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { shellWord } from '../../../domain/base/text.js';
import { copyUntracked } from '../../git/copied-files.js';
import { type GitRepository, type GitSetting, hasHook, hooksFolder } from '../../git/settings.js';
import { nullId } from '../../git/trees.js';
import { textOf } from '../../system/files.js';
import { clearWay, pathWithin } from '../../system/untrusted-files.js';
import type { GitWorkspace } from '../place/place.js';
import { gitDirOf, type Worktree } from '../place/record.js';
import { gitIn } from './worktree-git.js';

// Makes the user's hooks run in a worktree, and on the worktree's files.

/** Where the hooks lie among the project's files, if they do. */
function projectHooks(repository: GitRepository): string | null {
  const folder = hooksFolder(repository);
  return pathWithin(repository.common, folder) === null ? pathWithin(repository.root, folder) : null;
}

function privateHooks(repository: GitRepository): string[] {
  const folder = hooksFolder(repository);
  if (pathWithin(repository.common, folder) === null || !existsSync(folder)) return [];
  const paths = readdirSync(folder).map((name) => join(folder, name));
  return paths.filter((path) => !path.endsWith('.sample') && existsSync(path));
}

export function hookSettings(repository: GitRepository): GitSetting[] {
  const folder = hooksFolder(repository);
  if (pathWithin(repository.common, folder) !== null) return [];
  return [['core.hookspath', projectHooks(repository) ?? folder]];
}

/** Changes whenever a worktree would get other hooks. */
export const hooksStamp = (repository: GitRepository): unknown => [
  hookSettings(repository),
  privateHooks(repository).map((path) => [path, statSync(path).ctimeMs]),
];

/** pre-commit's hook names the Python that installed it. If that is the project's, the worktree has its own. */
function withOwnPython(hook: string, root: string): string {
  return hook.replace(/^INSTALL_PYTHON='?(.*?)'?$/m, (line, python) => {
    const paths = [pathWithin(root, python) ?? [], '.venv/bin/python'].flat();
    const own = [...paths.map((path) => `command -v ${shellWord(`./${path}`)}`), 'poetry env info -e 2>/dev/null'];
    return `${line}\n[ -x "$INSTALL_PYTHON" ] || command -v pre-commit >/dev/null || INSTALL_PYTHON=$(${own.join(' || ')})`;
  });
}

/** Copies the hooks of the user's git directory. A link to one of the project's scripts leads to the worktree's. */
export async function copyPrivateHooks(repository: GitRepository, worktree: Worktree): Promise<string[]> {
  const folder = join(gitDirOf(worktree), 'hooks');
  const names = privateHooks(repository).map((path) => basename(path));
  for (const name of ['pre-commit.sample', ...worktree.hooks, ...names]) clearWay(gitDirOf(worktree), `hooks/${name}`);
  for (const path of privateHooks(repository)) {
    const script = pathWithin(repository.root, await realpath(path));
    const isOwn = script !== null && !script.startsWith('.git/') && existsSync(join(worktree.dir, script));
    const [copy, adapted] = [join(folder, basename(path)), withOwnPython(textOf(path), repository.root)];
    if (isOwn) await symlink(join(worktree.dir, script), copy);
    else if (adapted !== textOf(path)) await writeFile(copy, adapted, { flag: 'wx', mode: statSync(path).mode });
    else await cp(path, copy, { recursive: true, dereference: true });
  }
  return names;
}

/** Brings the hooks that git ignores and the set-up has not made. Returns what it copied. */
export async function copyIgnoredHooks(repository: GitRepository, { dir }: Worktree): Promise<string[]> {
  const folder = projectHooks(repository);
  // The committed hooks of husky 8 load a script from `_`, which many projects do not install where CI is set.
  const missing = folder && [folder, `${folder}/_`].find((path) => !existsSync(join(dir, path)));
  return missing ? copyUntracked(repository.root, dir, [`:(literal)${missing}`]) : [];
}

/** Runs `post-checkout`, as `git worktree add` does. Some projects prepare a checkout in that hook. */
export async function runPostCheckout(
  workspace: GitWorkspace,
  repository: GitRepository,
  worktree: Worktree,
  commit: string,
): Promise<void> {
  if (!hasHook(repository, 'post-checkout')) return;
  const args = ['hook', 'run', '--ignore-missing', 'post-checkout', '--', nullId(commit), commit, '1'];
  await gitIn(workspace, worktree).run(args, { minutes: workspace.config.git.minutes });
}
