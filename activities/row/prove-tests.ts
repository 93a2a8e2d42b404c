import { join } from 'node:path';
import { gitPaths, LITERAL } from '../../adapters/git/git.js';
import { changedFiles } from '../../adapters/git/repository.js';
import { once } from '../../adapters/system/files.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { SetUpError } from '../../adapters/worktrees/make/set-up.js';
import { runShell } from '../../adapters/worktrees/make/shell.js';
import { ensureProbe } from '../../adapters/worktrees/make/worktrees.js';
import { scratchCommit, withoutMarkers } from '../../adapters/worktrees/merge/merge.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import { codeSpan } from '../../domain/base/markdown.js';
import { clip } from '../../domain/base/text.js';
import { someFiles } from '../../domain/task/evidence.js';
import { shortenQuote } from '../../domain/task/failure-quote.js';
import { isTestFile } from '../../domain/task/protection/test-files.js';

export interface Proving {
  job: Job;
  key: string;
  anchor: string;
  head: string;
  commands: string[];
}

/** Makes a commit with the tree of `base`, except that these files are as in `source`. */
async function mixed(workspace: Workspace, base: string, source: string, paths: string[]): Promise<string> {
  const { root } = workspace.place;
  return scratchCommit(root, await withoutMarkers(workspace, { tree: base, conflicts: paths }, source), [base]);
}

/** Says how the first check that fails does so, or null. */
async function firstFailure(
  workspace: Workspace,
  key: string,
  commit: () => Promise<string>,
  commands: string[],
): Promise<string | null> {
  const { root, dir } = workspace.place;
  const { made } = await once(join(dir, `proof-${key}-commit.json`), async () => ({ made: await commit() }));
  const { failure } = await once(join(dir, `proof-${key}.json`), async () => {
    const run = async (): Promise<{ failure: string | null }> => {
      const probe = await ensureProbe(workspace, made, `proof-${key}`);
      for (const [index, command] of commands.entries()) {
        const { ok, excerpt } = await runShell(workspace, `proof-${key}-${index + 1}`, command, probe);
        if (!ok) return { failure: `${codeSpan(command)} fails:\n${shortenQuote(excerpt, 1200)}` };
      }
      return { failure: null };
    };
    return workspace.config.verify.serial ? oneAtATime(`checks:${root}`, run) : run();
  });
  return failure;
}

/** Runs the new tests without the change, and the change against the old tests. Returns what is worth a remark. */
export async function proveTests(workspace: Workspace, { key, anchor, head, commands }: Proving): Promise<string[]> {
  const { root } = workspace.place;
  const tests = (await changedFiles(root, anchor, head)).filter((path) => isTestFile(workspace.config, path));
  const counts = await gitPaths(
    root,
    ['diff', '--numstat', '--no-renames', '-z', anchor, head, '--', ...tests],
    LITERAL,
  );
  const pathsWhere = (pattern: RegExp): string[] =>
    counts.filter((line) => pattern.test(line)).map((line) => line.replace(/^\S+\t\S+\t/, ''));
  const [added, edited] = [pathsWhere(/^[1-9-]/), pathsWhere(/^\d+\t[1-9]/)];
  const remarks: string[] = [];
  try {
    if (
      added.length &&
      !(await firstFailure(workspace, `${key}-new`, () => mixed(workspace, anchor, head, tests), commands))
    )
      remarks.push('Its new tests pass without the change.');
    const broken =
      edited.length &&
      (await firstFailure(workspace, `${key}-old`, () => mixed(workspace, head, anchor, edited), commands));
    if (broken) remarks.push(`It changes what existing tests expect. With ${someFiles(edited)} as before, ${broken}`);
  } catch (error) {
    if (!(error instanceof SetUpError)) throw error;
    remarks.push(`Wave could not test its tests. ${clip(error.message, 500)}`);
  }
  return remarks;
}
