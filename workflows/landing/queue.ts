import { CancellationScope, defineSignal, isCancellation, setHandler } from '@temporalio/workflow';
import type { QueueGrant, QueueInput } from '../../domain/wave/landing/manifest.js';
import { inTrainOrder } from '../../domain/wave/landing/train.js';
import { causeOf } from '../common/activities.js';
import { historySize, isHistoryLong } from '../common/carry.js';
import { checkWhatLanded, prepareTrain } from './checking.js';
import { keepMergeable, lookAtDefaultBranch } from './joining.js';
import { giveUp, landNextBatch, wantedOf } from './landing.js';
import { mergeBoarded } from './merging.js';
import { QueueRun, release } from './queue-run.js';

// The merge queue of one wave and repository. It owns the train, and is the only thing that merges.
//
// It keeps no journal. Each pass works from the wave's manifest and from git, and ends by giving rows their turns or
// by having nothing to do. So a new run, after an upgrade or a long history, simply begins with a pass.

async function pass(queue: QueueRun): Promise<QueueGrant[]> {
  await checkWhatLanded(queue);
  const { riders, terms } = queue;
  if (terms.calledOff || !riders.length) {
    queue.showNothing();
    return release(riders);
  }
  if (terms.held) {
    queue.show({ state: 'blocked', rows: riders.map(({ row }) => row), why: terms.held });
    return release(riders);
  }
  if (riders.some(({ boarded }) => boarded)) return mergeBoarded(queue);

  const overtaken = await lookAtDefaultBranch(queue);
  if (overtaken.length) return overtaken;

  const train = inTrainOrder(riders);
  const steps = [landNextBatch, keepMergeable, prepareTrain];
  for (const step of steps) {
    const grants = await step(queue, train);
    if (grants.length) return grants;
  }
  return [];
}

/** A failure outside any row's turn. The next change or request brings another try. */
async function guardedPass(queue: QueueRun): Promise<QueueGrant[]> {
  const { riders } = queue;
  try {
    return await pass(queue);
  } catch (error) {
    if (isCancellation(error)) return [];
    const cause = causeOf(error);
    const wanted = wantedOf(queue, inTrainOrder(riders));
    if (wanted.length) return giveUp(queue, wanted, cause);
    queue.show({ state: 'blocked', rows: riders.map(({ row }) => row), why: cause });
    return release(riders);
  }
}

export async function queue(input: QueueInput): Promise<void> {
  const run = new QueueRun(input);
  const began = historySize();
  setHandler(defineSignal<[unknown]>('manifest'), (payload) => run.hear(payload));
  await CancellationScope.nonCancellable(async () => {
    while (!isHistoryLong(began)) {
      const number = await run.nextManifest();
      if (number === null) return;
      await run.finishPass(number, await guardedPass(run));
    }
  });
}
