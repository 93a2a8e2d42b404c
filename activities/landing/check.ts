import { join } from 'node:path';
import { endRuns } from '../../adapters/processes/end-runs.js';
import { once } from '../../adapters/system/files.js';
import { releasePorts } from '../../adapters/system/port-ranges.js';
import { redact } from '../../adapters/system/secrets/secrets.js';
import { runChecks } from '../../adapters/worktrees/check/checks.js';
import { passedCommands, passKey, rememberPasses } from '../../adapters/worktrees/check/passes.js';
import { SetUpError } from '../../adapters/worktrees/make/set-up.js';
import { removeWorktree } from '../../adapters/worktrees/make/worktrees.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { type CheckResult, SET_UP } from '../../domain/task/evidence.js';
import type { QueueJob } from '../common/queue-job.js';

export interface TrainCheck {
  job: QueueJob;
  /** `run` names the queue's run, and `key` this check within that run. */
  run: string;
  key: string;
  commit: string;
  commands: string[];
}

/** Runs the commands that have not yet passed on this tree, and returns those that fail twice. */
export async function checkTrain(
  workspace: Workspace,
  { run, key, commit, commands }: TrainCheck,
): Promise<CheckResult[]> {
  const { root, dir, runs, probe } = workspace.place;
  const tree = await passKey(workspace, commit);
  const passed = await passedCommands(workspace, tree);
  const due = commands.filter((command) => !passed.includes(command));
  if (due.length) {
    // An earlier run of the queue may have left a check running in the probe.
    await once(join(dir, `began-${run}.json`), () => endRuns(runs).then(() => ({})));
  }
  try {
    const results = due.length ? await runChecks(workspace, key, commit, due) : [];
    await rememberPasses(workspace, tree, results);
    return results.filter(({ result }) => result === 'failed');
  } catch (error) {
    if (!(error instanceof SetUpError)) throw error;
    return [{ command: SET_UP, result: 'failed', excerpt: redact(error.message), log: runs }];
  } finally {
    // A Temporal worker that is being replaced leaves the check running, for the next to attach to.
    const isOver = !workspace.watch.signal.aborted || workspace.watch.withdrawn?.();
    if (isOver) await Promise.all([removeWorktree(root, probe), releasePorts(dir)]);
  }
}
