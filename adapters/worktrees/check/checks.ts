// Checks run in a probe, a fresh checkout of the row's head, so that they see what was committed and nothing else. A
// check that fails is run once more, to tell a flaky one. The rest of this folder is what else stands between a commit
// and the outside: the `pre-push` hook, the search for secrets, and the Reviewer's instructions.

import { join } from 'node:path';
import { allPassed, type CheckResult } from '../../../domain/task/evidence.js';
import { shortenQuote } from '../../../domain/task/failure-quote.js';
import { once } from '../../system/files.js';
import { oneAtATime } from '../../system/one-at-a-time.js';
import { proofFolder, runShell } from '../make/shell.js';
import { ensureProbe, removeWorktree } from '../make/worktrees.js';
import type { Workspace } from '../place/place.js';
import type { Worktree } from '../place/record.js';
import { type Push, runPrePush } from './pre-push.js';

/** All the excerpts of one round share a journal entry. */
const EXCERPT_BUDGET = 8000;

async function runCheck(workspace: Workspace, key: string, command: string, probe: Worktree): Promise<CheckResult> {
  const proof = proofFolder(workspace.place, key);
  const first = await runShell(workspace, key, command, probe, proof);
  if (first.ok) return { command, result: 'passed', excerpt: '', log: first.log };
  const second = await runShell(workspace, `${key}-again`, command, probe, proof);
  const { excerpt, log } = second.ok ? first : second;
  return { command, result: second.ok ? 'flaky' : 'failed', excerpt, log };
}

/** The key of one of the commands that `runChecks` was given. */
export const checkKey = (key: string, index: number): string => `check-${key}-${index + 1}`;

async function runAll(workspace: Workspace, key: string, commands: string[], probe: Worktree): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const [index, command] of commands.entries())
    results.push(await runCheck(workspace, checkKey(key, index), command, probe));
  const share = Math.ceil(EXCERPT_BUDGET / Math.max(1, results.filter(({ excerpt }) => excerpt).length));
  return results.map((result) => ({ ...result, excerpt: shortenQuote(result.excerpt, share) }));
}

/** Runs the commands in a probe of the commit, and then any `pre-push` hook. If all pass, the probe is left for the Reviewer. */
export async function runChecks(
  workspace: Workspace,
  key: string,
  commit: string,
  commands: string[],
  push?: Push,
): Promise<CheckResult[]> {
  const { root, dir, probe } = workspace.place;
  const results = await once(join(dir, `checks-${key}.json`), async () => {
    const worktree = await ensureProbe(workspace, commit, key);
    const run = async (): Promise<CheckResult[]> => {
      const checks = await runAll(workspace, key, commands, worktree);
      const refusal = push && allPassed(checks) && (await runPrePush(workspace, worktree, push, key));
      return refusal ? [...checks, refusal] : checks;
    };
    return workspace.config.verify.serial ? oneAtATime(`checks:${root}`, run) : run();
  });
  if (!allPassed(results)) await removeWorktree(root, probe);
  return results;
}
