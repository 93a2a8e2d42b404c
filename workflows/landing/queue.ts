import { CancellationScope, defineSignal, isCancellation, setHandler } from '@temporalio/workflow';
import type { QueueGrant, QueueInput } from '../../domain/wave/landing/messages.js';
import { inTrainOrder } from '../../domain/wave/landing/train.js';
import { causeOf } from '../common/activities.js';
import { historySize, isHistoryLong } from '../common/carry.js';
import { giveUp, landNextBatch, wantedOf } from './batch.js';
import { checkWhatLanded, prepareTrain } from './checking.js';
import { keepMergeable, lookAtDefaultBranch } from './joining.js';
import { mergeLocked } from './merging.js';
import { QueueRun, release } from './queue-run.js';

// The merge queue of one wave and repository. It is the only thing that merges.
// domain/wave/landing/train.ts explains its words: entry, train and batch.
//
// The queue keeps no journal. Each pass works from the wave's snapshot and from git, and ends by giving rows their
// turns or by having nothing to do. So a new run, after an upgrade or a long history, simply begins with a pass.

async function pass(queue: QueueRun): Promise<QueueGrant[]> {
  await checkWhatLanded(queue);
  const { entries, terms } = queue;
  if (terms.calledOff || !entries.length) {
    queue.showNothing();
    return release(entries);
  }
  if (terms.held) {
    queue.show({ state: 'blocked', rows: entries.map(({ row }) => row), why: terms.held });
    return release(entries);
  }
  if (entries.some(({ locked }) => locked)) return mergeLocked(queue);

  const overtaken = await lookAtDefaultBranch(queue);
  if (overtaken.length) return overtaken;

  const train = inTrainOrder(entries);
  const steps = [landNextBatch, keepMergeable, prepareTrain];
  for (const step of steps) {
    const grants = await step(queue, train);
    if (grants.length) return grants;
  }
  return [];
}

/** Takes a pass, and answers a failure by stopping the batch or showing the queue as blocked, until the next change. */
async function guardedPass(queue: QueueRun): Promise<QueueGrant[]> {
  const { entries } = queue;
  try {
    return await pass(queue);
  } catch (error) {
    if (isCancellation(error)) return [];
    const cause = causeOf(error);
    const wanted = wantedOf(queue, inTrainOrder(entries));
    if (wanted.length) return giveUp(queue, wanted, cause);
    queue.show({ state: 'blocked', rows: entries.map(({ row }) => row), why: cause });
    return release(entries);
  }
}

export async function queue(input: QueueInput): Promise<void> {
  const run = new QueueRun(input);
  const began = historySize();
  setHandler(defineSignal<[unknown]>('snapshot'), (payload) => run.hear(payload));
  await CancellationScope.nonCancellable(async () => {
    while (!isHistoryLong(began)) {
      const number = await run.nextSnapshot();
      if (number === null) return;
      await run.finishPass(number, await guardedPass(run));
    }
  });
}
