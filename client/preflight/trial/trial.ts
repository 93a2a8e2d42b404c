// The trial runs the set-up and the checks on the default branch, as a row's would run. `wave start`, `wave init --try`
// and `wave doctor --try` share it. After a failure, explain.ts finds out whether the project or Wave's isolation is at
// fault, from what the run left (signs.ts) and by running it again with more of the user's own (experiment.ts).

import { requireFilters } from '../../../adapters/project/filters.js';
import type { Project } from '../../../adapters/project/project.js';
import { findLeaks } from '../../../adapters/worktrees/check/leaks/leaks.js';
import { tryHooks } from '../../../adapters/worktrees/make/hook-trial.js';
import { SetUpError } from '../../../adapters/worktrees/make/set-up.js';
import { runShell, type ShellResult } from '../../../adapters/worktrees/make/shell.js';
import { ensureProbe } from '../../../adapters/worktrees/make/worktrees.js';
import type { Workspace } from '../../../adapters/worktrees/place/place.js';
import { verifyCommands } from '../../../domain/task/check-commands.js';
import type { Explanation } from '../../../domain/trial/causes.js';
import { bareProbe, inPreflight } from '../anchor.js';
import { explain } from './explain.js';
import { type Failure, withoutDenials } from './signs.js';

interface TriedCommand extends ShellResult {
  topic: 'Set-up' | 'Check';
  command: string;
  seconds: number;
}

export interface Trial {
  /** How long the checkout took, with the set-up if that was reused. */
  seconds: number;
  commands: TriedCommand[];
  /** The ways in which the worktree leads into the user's checkout. With one, no check has run. */
  leaks: string[];
  /** Why one of the user's hooks cannot run. They are tried once all else has passed. */
  hookFault?: string | null;
  /** After a failure, if one was asked for. */
  explanation?: Explanation;
}

interface TrialRequest {
  commit: string;
  branch: string;
  signal: AbortSignal;
  explains: boolean;
  triesHooks: boolean;
}

const secondsSince = (start: number): number => (performance.now() - start) / 1000;

async function runAll(workspace: Workspace, commit: string, triesHooks: boolean): Promise<Trial & { dir?: string }> {
  const { config, place } = workspace;
  const started = performance.now();
  // A set-up that is reused runs in the pool, so that the first row finds it done.
  const { reuse, setup } = config.worktree;
  const probe = await (reuse ? ensureProbe(workspace, commit, 'anchor') : bareProbe(workspace, commit)).catch(
    (error) => (error instanceof SetUpError ? error : Promise.reject(error)),
  );
  const seconds = secondsSince(started);
  if (probe instanceof SetUpError)
    return { seconds, commands: [{ topic: 'Set-up', command: probe.command, ...probe.result, seconds }], leaks: [] };

  const commands: TriedCommand[] = [];
  const trial = { seconds, commands, leaks: [], dir: probe.dir };
  const run = async (topic: TriedCommand['topic'], command: string): Promise<boolean> => {
    const [since, key] = [performance.now(), `try-${commands.length}`];
    const first = await runShell(workspace, key, command, probe);
    // As in a row, a check that fails is run once more, to tell a flaky one.
    const result = first.ok || topic === 'Set-up' ? first : await runShell(workspace, `${key}-again`, command, probe);
    commands.push({ topic, command, ...result, seconds: secondsSince(since) });
    return result.ok;
  };
  for (const command of reuse ? [] : setup) if (!(await run('Set-up', command))) return trial;
  const leaks = await findLeaks(place.root, probe.dir);
  if (leaks.length === 0) for (const command of verifyCommands(config)) await run('Check', command);
  const isDue = triesHooks && leaks.length === 0 && commands.every(({ ok }) => ok);
  return { ...trial, leaks, hookFault: isDue ? await tryHooks(workspace, probe) : null };
}

/** Throws if no checkout can be made. */
export async function tryCommit(
  project: Project,
  { commit, branch, signal, explains, triesHooks }: TrialRequest,
): Promise<Trial> {
  await requireFilters(project.root);
  return inPreflight(project, signal, async (workspace) => {
    const started = performance.now();
    const { dir, ...trial } = await runAll(workspace, commit, triesHooks);
    const failures: Failure[] = trial.commands.filter(({ ok }) => !ok);
    if (!explains || failures.length === 0) return trial;
    const explanation = await explain({
      project,
      commit,
      branch,
      signal,
      dir,
      failures,
      seconds: secondsSince(started),
    });
    // The explanation has weighed what the sandbox seemed to block.
    return {
      ...trial,
      commands: trial.commands.map((each) => ({ ...each, excerpt: withoutDenials(each) })),
      explanation,
    };
  });
}
