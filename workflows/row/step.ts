import { CancellationScope, isCancellation } from '@temporalio/workflow';
import { openRun } from '../../domain/row/ledger.js';
import { isPlaceholder, positionOf } from '../../domain/row/position.js';
import { endingOf, isMerging, stopOf } from '../../domain/row/record.js';
import type { StepName, StepResult } from '../../domain/row/routes.js';
import { isReviewStep } from '../../domain/row/routes.js';
import { route } from '../../domain/row/routing.js';
import { nextStep, type StepInputs } from '../../domain/row/steps.js';
import { stopNotice } from '../../domain/wave/notices.js';
import { causeOf, movedHeadOf } from '../common/activities.js';
import { hasMoved } from './calls.js';
import { ensureHost } from './hosts.js';
import type { RowRun } from './row-run.js';

/** A step journals what it found. It returns what is to be routed, or null if its own entry has moved the row on. */
type Act<Name extends StepName> = (row: RowRun, input: StepInputs[Name]) => Promise<StepResult | null>;

/** The steps that are not taken while the Worker has a word to hear. */
const comesAfterTheWork = (step: StepName): boolean => isReviewStep(step) || step === 'compare' || step === 'publish';

function resultOfFailure(error: unknown): StepResult | null {
  if (isCancellation(error) || hasMoved(error)) return null;
  const moved = movedHeadOf(error);
  return moved
    ? { of: 'land', obstacle: { kind: 'head-moved', found: moved.found }, head: moved.head }
    : { of: 'engine', cause: causeOf(error) };
}

/** Takes a step and routes its result, if it is the row's next step and the row holds a slot for it. */
export async function takeStep<Name extends StepName>(row: RowRun, name: Name, act: Act<Name>): Promise<void> {
  const step = nextStep(row.record);
  if (step?.name !== name || !row.slot.allows(row)) return;
  const { phase } = row.record;
  const scope = new CancellationScope();
  row.stepScope = scope;
  const told = (): StepResult | null =>
    row.record.unheard && !openRun(row.record) && comesAfterTheWork(name) ? { of: 'told' } : null;
  const taken =
    (phase.is === 'due' && phase.result) ||
    told() ||
    (await scope
      .run(async () => {
        await ensureHost(row);
        return act(row, step.input as StepInputs[Name]);
      })
      .catch(resultOfFailure));
  row.stepScope = null;
  const result = taken ?? told();

  // A landing that was called off leaves the row delivered, whatever it had found by then.
  if (scope.consideredCancelled && isMerging(row.record)) row.write({ type: 'turn-ended', held: null });
  else if (result && row.record.phase.is === 'due') follow(row, result);
  else handOver(row);
  row.showProgress();
}

/** Stops a row that a person has asked for, unless a step or an agent must end first. */
export function handOver(row: RowRun): void {
  const { record } = row;
  if (record.taking && !row.stepScope && !openRun(record) && !endingOf(record))
    row.write({ type: 'routed', route: route(positionOf(record, row.task), { of: 'person' }) });
}

/** Holds the row still for the merge queue, unless its commit is a placeholder. */
export function lockForMerge(row: RowRun, step: 'land' | 'restack'): void {
  if (isPlaceholder(row.record, row.settings)) follow(row, { of: 'placeholder' });
  else row.write({ type: 'turn-begun', step });
}

/** Chooses where the row goes next, and tells the operator if that is a stop. */
export function follow(row: RowRun, result: StepResult): void {
  const { config } = row.settings;
  row.write({ type: 'routed', route: route(positionOf(row.record, row.task, config), result) });
  announceStop(row);
}

export function announceStop(row: RowRun): void {
  const [stop, { notify }] = [stopOf(row.record), row.settings.config];
  if (stop && notify) row.errand('Notify', (a) => a.notify(notify, stopNotice(row.wave.name, row.spec, stop, row.pr)));
}
