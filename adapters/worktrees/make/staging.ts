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
import type { WorktreeGit } from './worktree-git.js';

export type RowFiles = Pick<RowSpec, 'id' | 'files'>;

interface Staging {
  workspace: GitWorkspace;
  here: WorktreeGit;
  worktree: Worktree;
  spec: RowFiles;
  submodules: string[];
  env?: Record<string, string>;
}

const ADD_ALL = ['add', '--all', '--verbose'];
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
 * nested git directory is moved to the row's folder, and its files are committed like any others. False if none is left.
 */
async function openNestedRepositories(
  { workspace, here, worktree, submodules, env }: Staging,
  entries: string[],
): Promise<boolean> {
  const { dir, generated, copied } = worktree;
  const isForeign = (path: string): boolean =>
    [...generated, ...copied].some((own) => own.endsWith('/') && `${path}/`.startsWith(own));
  const nested = entries
    .flatMap((entry) => /^160000 \w+ \d\t(.+)$/s.exec(entry)?.[1] ?? (entry.endsWith('/') ? entry.slice(0, -1) : []))
    .filter((path) => !submodules.includes(path) && !isForeign(path) && existsSync(join(dir, path, '.git')))
    .filter((path) => pathWithin(realpathSync(dir), realpathSync(join(dir, path))));
  if (!nested.length) return false;
  for (const path of nested)
    await rename(join(dir, path, '.git'), join(workspace.place.dir, `nested-${randomUUID()}.git`));
  await here.run(['update-index', '--force-remove', '--', ...nested], { env });
  return true;
}

/** The files that the row names, and that only this machine's own ignore lists keep out of the index. */
async function unstagedNamedFiles({ here, worktree: { dir }, spec, env }: Staging): Promise<string[]> {
  const named = spec.files.filter((file) => isFileBelow(dir, join(dir, file)));
  const args = ['ls-files', '-z', '--others', '--exclude-per-directory=.gitignore', '--', ...named];
  return named.length ? here.paths(args, { env: { ...env, ...LITERAL.env } }) : [];
}

/**
 * Stages everything but what Wave itself and the set-up put there. The commands of `next` share the sandbox, and only
 * read. Both are repeated in the rare case that `git add` could not do it alone.
 */
export async function stage<T>(staging: Staging, next: () => Promise<T>, forced: string[] = []): Promise<T> {
  const { here, worktree, spec, env } = staging;
  const { copied, generated, rewritten } = worktree;
  const owned = (path: string): boolean =>
    matchesFile(spec.files, path) || spec.files.some((file) => file.startsWith(path));
  const unwanted = [...copied, ...generated.filter((path) => !owned(path))];
  const entries = (await untouchedRewrites(worktree)).map((path) => `${rewritten[path]?.entry}\0`);
  const onPaths = (args: string[], paths: string[]): Promise<unknown> | false =>
    paths.length > 0 &&
    here.run([...args, ...FROM_INPUT], { input: paths.join('\0'), env: { ...env, ...LITERAL.env } });
  const [before, added, , missed, , , result] = await Promise.all([
    here.paths(['ls-files', '-z', '--stage', '--others', '--exclude-standard'], { env }),
    // It fails at a nested repository with no commit.
    here.run(ADD_ALL, { env, expect: [128] }),
    onPaths(['add', '--force'], forced),
    unstagedNamedFiles(staging),
    onPaths(['rm', '-r', '--cached', '--force', '--ignore-unmatch'], unwanted),
    entries.length && here.run(['update-index', '-z', '--index-info'], { input: entries.join(''), env }),
    next(),
  ]);
  if (await openNestedRepositories(staging, before)) return stage(staging, next, forced);
  // Any other failure is had again, to be thrown.
  if (added.exitCode !== 0) return here.run(ADD_ALL, { env }).then(() => stage(staging, next, forced));
  return missed.length > 0 && !forced.length ? stage(staging, next, missed) : result;
}
