// How a row calls activities. A silent host and an outage are waited for, and are no failure.

import { ApplicationFailure, CancellationScope, condition } from '@temporalio/workflow';
import type { Activities, ShortStep } from '../../activities/types.js';
import type { RowEntry } from '../../domain/row/entries.js';
import type { RowRecord } from '../../domain/row/record.js';
import type { WaveIdentity } from '../../domain/wave/input.js';
import { activitiesOn, inPlaceActivity, isUnclaimed, throughOutages } from '../common/activities.js';

/** How long a host may be silent before the status says so. A Temporal worker can be replaced within this time. */
export const HOST_PATIENCE = '10s';

const MOVED = 'Moved';

export type ActivityCall<T> = (activities: Activities) => Promise<T>;

/** The part of a row that a call needs. */
export interface Caller {
  wave: WaveIdentity;
  record: RowRecord;
  write(entry: RowEntry): void;
}

export const hasMoved = (error: unknown): boolean => error instanceof ApplicationFailure && error.type === MOVED;

/** Waits until the host answers, or the operator gives it up. */
async function awaitHost(row: Caller, host: string): Promise<void> {
  const movable = host !== row.wave.home;
  row.write({ type: 'waiting', wait: { on: 'host', host, movable } });
  const scope = new CancellationScope();
  const activities = activitiesOn(host, `Wait for host ${host}`, { cancellationType: 'TRY_CANCEL' });
  try {
    await scope.run(() => Promise.race([activities.pickHost(), condition(() => movable && row.record.leavingHost)]));
  } finally {
    scope.cancel();
  }
  row.write({ type: 'waiting', wait: null });
  if (!movable || !row.record.leavingHost) return;
  row.write({ type: 'moved' });
  throw ApplicationFailure.nonRetryable(`host ${host} is gone`, MOVED);
}

export async function callOn<T>(row: Caller, host: string, summary: string, call: ActivityCall<T>): Promise<T> {
  for (;;) {
    try {
      return await call(activitiesOn(host, summary, { scheduleToStartTimeout: HOST_PATIENCE }));
    } catch (error) {
      if (!isUnclaimed(error)) throw error;
    }
    await awaitHost(row, host);
  }
}

/**
 * Takes a short step within the workflow's own task if that runs on the host, which spares the server a task for
 * the activity and another for the workflow. Await it: local activities side by side may replay in another order.
 * History hears of the step only after it has run, so it must be one that nobody else acts on: never an agent, a
 * check, a commit, or a write to a forge or tracker.
 */
export async function callInPlace<Step extends ShortStep>(
  row: Caller,
  host: string,
  summary: string,
  step: Step,
  request: Parameters<Activities[Step]>[0],
): Promise<Awaited<ReturnType<Activities[Step]>>> {
  const done = await inPlaceActivity(summary)(host, step, request);
  const result = done ? done.result : await callOn<unknown>(row, host, summary, (a) => a[step](request as never));
  return result as Awaited<ReturnType<Activities[Step]>>;
}

/** Waits out the outages and rate limits of a forge or tracker. */
export const patiently = <T>(row: Caller, call: () => Promise<T>): Promise<T> =>
  throughOutages(call, (outage) => row.write({ type: 'waiting', wait: outage && { on: 'outage', ...outage } }));
