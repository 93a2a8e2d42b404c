import { WaveError } from '../../../domain/base/errors.js';
import { copyUntracked } from '../../git/copied-files.js';
import { LITERAL } from '../../git/git.js';
import { readRepository } from '../../git/settings.js';
import { parseTreeEntry } from '../../git/trees.js';
import type { GitWorkspace, Workspace } from '../place/place.js';
import { saveRecord, type Worktree } from '../place/record.js';
import { copyIgnoredHooks } from './hooks.js';
import { digestBelow } from './import-commits.js';
import { runShell, type ShellResult } from './shell.js';
import { noteSubmodules } from './submodules.js';
import { gitIn } from './worktree-git.js';

export class SetUpError extends WaveError {
  constructor(
    readonly command: string,
    readonly result: ShellResult,
  ) {
    super(`The set-up command \`${command}\` failed:\n${result.excerpt}`);
  }
}

/** What the set-up has done to the files that git sees. None of it is a row's work. */
export async function changesOfSetUp(
  workspace: GitWorkspace,
  worktree: Worktree,
): Promise<Pick<Worktree, 'generated' | 'rewritten'>> {
  const here = gitIn(workspace, worktree);
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--ignore-submodules=all'];
  const lines = await here.paths(args);
  const paths = (isNew: boolean): string[] =>
    lines.filter((line) => line.startsWith('??') === isNew).map((line) => line.slice(3));
  const entries = paths(false).length
    ? await here.paths(['ls-tree', '-z', 'HEAD', '--', ...paths(false)], LITERAL)
    : [];
  const rewritten: Worktree['rewritten'] = {};
  for (const { path, line } of entries.map(parseTreeEntry))
    rewritten[path] = { entry: line, digest: await digestBelow(worktree.dir, path) };
  return { generated: paths(true), rewritten };
}

/** Copies `worktree.copy` and runs `worktree.setup`. A second call with the same key attaches to the first. */
export async function runSetUp(workspace: Workspace, filled: Worktree, key: string): Promise<Worktree> {
  const copied = await copyUntracked(workspace.place.root, filled.dir, workspace.config.worktree.copy);
  if (copied.length) await saveRecord({ ...filled, copied });
  await runCommands(workspace, filled, key);
  return { ...filled, copied };
}

export async function runCommands(workspace: Workspace, worktree: Worktree, key: string): Promise<void> {
  for (const [index, command] of workspace.config.worktree.setup.entries()) {
    const result = await runShell(workspace, `setup-${worktree.id}-${key}-${index + 1}`, command, worktree);
    if (!result.ok) throw new SetUpError(command, result);
  }
}

/** The record of a worktree whose set-up has just run. */
export async function noteSetUp(workspace: Workspace, ran: Worktree): Promise<Worktree> {
  const hooks = await copyIgnoredHooks(await readRepository(workspace.place.root), ran);
  const worktree = { ...ran, copied: [...ran.copied, ...hooks], ready: true, setUpFor: ran.synced };
  if (!workspace.config.worktree.setup.length) return worktree;
  return {
    ...worktree,
    ...(await changesOfSetUp(workspace, worktree)),
    submodules: await noteSubmodules(workspace, worktree),
  };
}
