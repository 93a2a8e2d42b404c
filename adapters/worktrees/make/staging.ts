import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { matchesFile } from '../../../domain/base/files.js';
import type { RowSpec } from '../../../domain/task/plan-row.js';
import { LITERAL } from '../../git/git.js';
import { isFileBelow, pathWithin } from '../../system/untrusted-files.js';
import type { GitWorkspace } from '../place/place.js';
import type { Worktree } from '../place/record.js';
import { digestBelow } from './import-commits.js';
import { gitIn, type WorktreeGit } from './worktree-git.js';

export type RowFiles = Pick<RowSpec, 'id' | 'files'>;

const FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul'];

/** Tracked files that are still as the set-up left them. */
export async function untouchedRewrites({ dir, rewritten }: Worktree): Promise<string[]> {
  const paths: string[] = [];
  for (const [path, { digest }] of Object.entries(rewritten))
    if ((await digestBelow(dir, path)) === digest) paths.push(path);
  return paths;
}

/**
 * A scaffolding tool's `git init` would make git commit a link to a repository that only this machine has. So the
 * nested git directory is moved to the row's folder, and its files are committed like any others.
 */
async function openNestedRepositories(
  workspace: GitWorkspace,
  worktree: Worktree,
  submodules: string[],
  env: Record<string, string>,
): Promise<void> {
  const here = gitIn(workspace, worktree);
  const { dir, generated, copied } = worktree;
  const isForeign = (path: string): boolean =>
    [...generated, ...copied].some((own) => own.endsWith('/') && `${path}/`.startsWith(own));
  for (;;) {
    const entries = await here.paths(['ls-files', '-z', '--stage', '--others', '--exclude-standard'], { env });
    const nested = entries
      .flatMap((entry) => /^160000 \w+ \d\t(.+)$/s.exec(entry)?.[1] ?? (entry.endsWith('/') ? entry.slice(0, -1) : []))
      .filter((path) => !submodules.includes(path) && !isForeign(path) && existsSync(join(dir, path, '.git')))
      .filter((path) => pathWithin(realpathSync(dir), realpathSync(join(dir, path))));
    if (!nested.length) return;
    for (const path of nested)
      await rename(join(dir, path, '.git'), join(workspace.place.dir, `nested-${randomUUID()}.git`));
    await here.run(['update-index', '--force-remove', '--', ...nested], { env });
  }
}

/** Stages the files that the row names, and that only this machine's own ignore lists hide. */
async function stageNamedFiles(
  here: WorktreeGit,
  { dir }: Worktree,
  { files }: RowFiles,
  env: Record<string, string>,
): Promise<void> {
  const named = files.filter((file) => isFileBelow(dir, join(dir, file)));
  if (!named.length) return;
  const options = { env: { ...env, ...LITERAL.env } };
  const args = ['ls-files', '-z', '--others', '--exclude-per-directory=.gitignore', '--', ...named];
  const hidden = await here.paths(args, options);
  if (hidden.length) await here.run(['add', '--force', '--', ...hidden], options);
}

/** Stages everything but what Wave itself and the set-up put into the worktree. */
export async function stage(
  workspace: GitWorkspace,
  worktree: Worktree,
  spec: RowFiles,
  submodules: string[],
  env: Record<string, string> = {},
): Promise<void> {
  const here = gitIn(workspace, worktree);
  const { copied, generated, rewritten } = worktree;
  await openNestedRepositories(workspace, worktree, submodules, env);
  await here.run(['add', '--all', '--verbose'], { env });
  await stageNamedFiles(here, worktree, spec, env);
  const owned = (path: string): boolean =>
    matchesFile(spec.files, path) || spec.files.some((file) => file.startsWith(path));
  const unwanted = [...copied, ...generated.filter((path) => !owned(path))];
  if (unwanted.length) {
    const args = ['rm', '-r', '--cached', '--force', '--ignore-unmatch', ...FROM_INPUT];
    await here.run(args, { input: unwanted.join('\0'), env: { ...env, ...LITERAL.env } });
  }
  const entries = (await untouchedRewrites(worktree)).map((path) => `${rewritten[path]?.entry}\0`);
  if (entries.length) await here.run(['update-index', '-z', '--index-info'], { input: entries.join(''), env });
}
