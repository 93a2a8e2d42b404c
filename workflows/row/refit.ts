import { CancellationScope } from '@temporalio/workflow';
import type { StepResult } from '../../domain/row/routes.js';
import type { Committed, StepInputs } from '../../domain/row/steps.js';
import { patiently } from './calls.js';
import type { RowRun } from './row-run.js';
import { takeStep } from './step.js';

/** Moves a delivered row's branch without changing what it does. Neither step needs an agent or a review. */
export async function refit(row: RowRun): Promise<void> {
  await takeStep(row, 'restack', restack);
  await takeStep(row, 'return', returnToEarlierCommit);
}

async function restack(row: RowRun, commit: Committed): Promise<StepResult | null> {
  const request = { ...row.delivered(commit), key: row.tryKey };
  const restacked = await CancellationScope.nonCancellable(() => row.onHost('Restack it', (a) => a.restack(request)));
  if ('kind' in restacked) return { of: 'land', obstacle: restacked, head: commit.head };
  row.write({ type: 'restacked', ...restacked });
  return null;
}

async function returnToEarlierCommit(row: RowRun, { to, ...commit }: StepInputs['return']): Promise<null> {
  const request = { ...row.delivered(commit), to };
  await patiently(row, () => row.onHost('Undo its adaptation', (a) => a.resetBranch(request)));
  row.write({ type: 'returned' });
  return null;
}
