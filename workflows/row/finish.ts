// The two ways in which a row ends. A failure in either is reported and never stops the row, whose files are then kept.

import { ActivityFailure, CancellationScope } from '@temporalio/workflow';
import type { Finishing } from '../../activities/types.js';
import { landedOf } from '../../domain/row/record.js';
import type { StepInputs } from '../../domain/row/steps.js';
import { causeOf } from '../common/activities.js';
import { learn } from './lessons.js';
import type { RowRun } from './row-run.js';
import { takeStep } from './step.js';

const reporting =
  (row: RowRun, what: string) =>
  (error: unknown): null => {
    row.write({ type: 'noticed', text: `${what}: ${causeOf(error)}` });
    return null;
  };

function finished(row: RowRun, saved: string | null): void {
  if (saved) row.write({ type: 'noticed', text: `Work beyond its reviewed commit is saved on ${saved}.` });
  row.write({ type: 'finished', saved });
}

/** Records a landed row in its source, and removes its worktree and branch. */
export async function finish(row: RowRun): Promise<void> {
  await takeStep(row, 'finish', (_, landed) => CancellationScope.nonCancellable(() => clearAway(row, landed)));
}

/**
 * With no service to wait for, one activity does the work of three, which makes a large batch land a third sooner.
 * False if the steps must be taken one by one, which also shows which of them fails.
 */
async function finishLocally(row: RowRun, request: Finishing): Promise<boolean> {
  const { source } = row.wave;
  const isInFiles = source.kind === 'plan' || (source.kind === 'issues' && source.store.kind === 'markdown');
  const isLocal = isInFiles && !row.spec.repo && !row.settings.pushes && row.pr?.number === null;
  if (!isLocal || !row.marker.isDue) return false;
  try {
    const saved = await row.marker.markedBy(() =>
      row.onHome('Record it and clear away', (a) => a.finishLocally(request)),
    );
    finished(row, saved);
    return true;
  } catch (error) {
    if (error instanceof ActivityFailure) return false;
    throw error;
  }
}

async function clearAway(row: RowRun, { completion, ...commit }: StepInputs['finish']): Promise<null> {
  const request = { ...row.delivered(commit), source: row.wave.source, completion };
  await learn(row, commit.head);
  if (await finishLocally(row, request)) return null;
  const { pr } = row;
  if (pr?.number && landedOf(row.record)?.within)
    await row
      .onHome('Close its PR', (a) => a.closePullRequest({ job: row.job, pr }))
      .catch(reporting(row, 'Its PR is still open'));
  const home = row.homeSettings;
  const job = { ...row.job, spec: { ...row.spec, repo: undefined }, config: home.config };
  const atHome = { ...request, job, base: home.defaultBranch };
  const [, saved] = await Promise.all([
    home.forge || row.recipe.delivery.as === 'hand-in'
      ? null
      : row
          .onHome('Commit its record', (a) => a.commitRecord(atHome))
          .catch(reporting(row, 'Its record was not committed')),
    row
      .onHost('Remove its worktree and branch', (a) => a.clearAway(request))
      .catch(reporting(row, 'Its worktree or branch was kept')),
  ]);
  finished(row, saved);
  return null;
}

/** Ends a parked or abandoned row's agents, saves their work and closes the PR. The branch stays. */
export async function retire(row: RowRun): Promise<void> {
  const branch = row.record.checkout?.branch;
  const saved = branch
    ? await row
        .onHost('Save the work', (a) => a.retire({ job: row.job, branch, pr: row.pr }))
        .catch(reporting(row, 'Its worktree was kept, because'))
    : null;
  row.write({ type: 'retired', saved });
}
