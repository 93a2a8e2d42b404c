import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  proxyActivities,
  proxyLocalActivities,
  sleep,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import { hostQueue } from '../../domain/base/build.js';
import { clip } from '../../domain/base/text.js';
import { summaryLine } from '../../domain/views/documents/web-ui.js';

const OPTIONS: ActivityOptions = {
  // Agents, checks and git each enforce a deadline of their own, which a sleeping machine does not run down.
  startToCloseTimeout: '30 days',
  // Every activity beats once a second, so this is how long a dead Temporal worker goes unnoticed.
  heartbeatTimeout: '5s',
  // Only a lost Temporal worker or an outage is retried without end: an activity gives up on its own errors.
  retry: { initialInterval: '500ms', maximumInterval: '2s' },
  // Otherwise clean-up would race a live agent.
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
};

/** The activities on one host's task queue. With a null host, any host may take them. */
export function activitiesOn(host: string | null, summary: string, options: ActivityOptions = {}): Activities {
  const own = workflowInfo().taskQueue;
  const taskQueue = host === null ? own : hostQueue(own, host);
  return proxyActivities<Activities>({ ...OPTIONS, ...options, taskQueue, summary: summaryLine(summary) });
}

/**
 * The options of an activity that may wait all night. Such an activity beats seldom, so a dead Temporal worker goes
 * unnoticed for longer.
 */
export const idling = (seconds: number): ActivityOptions => ({
  heartbeatTimeout: Math.max(5, seconds) * 1000,
  cancellationType: 'ABANDON',
});

export function inPlaceActivity(summary: string): Activities['inPlace'] {
  const { startToCloseTimeout, retry, cancellationType } = OPTIONS;
  const options = { startToCloseTimeout, retry, cancellationType, summary: summaryLine(summary) };
  return proxyLocalActivities<Activities>(options).inPlace;
}

export function isUnclaimed(error: unknown): boolean {
  return (
    error instanceof ActivityFailure &&
    error.cause instanceof TimeoutFailure &&
    error.cause.timeoutType === 'SCHEDULE_TO_START'
  );
}

/** Why a step failed. Any other error is a bug, and is thrown on to fail the workflow task, which loses nothing. */
export function causeOf(error: unknown): string {
  if (error instanceof ActivityFailure) return error.cause?.message ?? error.message;
  if (error instanceof ApplicationFailure) return error.message;
  throw error;
}

/** Where a row's branch is and should be, if the step found someone's commit on it. */
export function movedHeadOf(error: unknown): { found: string; head: string } | null {
  const failure = error instanceof ActivityFailure ? error.cause : error;
  if (!(failure instanceof ApplicationFailure) || failure.type !== 'HeadMovedError') return null;
  const [found, head] = failure.details as [string, string];
  return { found, head };
}

/** The service's own time to try again, if the step met an outage. */
export function outageOf(error: unknown): { retryAt: number | null } | null {
  const failure = error instanceof ActivityFailure ? error.cause : null;
  return failure instanceof ApplicationFailure && failure.type === 'OutageError'
    ? { retryAt: (failure.details?.[0] as number) ?? null }
    : null;
}

/** Waits double from two seconds to an hour, so an outage is given about a day. */
const MOST_OUTAGES = 35;

/** Waits out the outages and rate limits of a forge or tracker. `show` is told of each wait, and of its end. */
export async function throughOutages<T>(
  call: () => Promise<T>,
  show: (outage: { cause: string; until: number } | null) => void,
): Promise<T> {
  for (let outages = 1; ; outages++) {
    try {
      return await call();
    } catch (error) {
      const outage = outageOf(error);
      if (!outage || outages > MOST_OUTAGES) throw error;
      const until = Math.max(outage.retryAt ?? 0, Date.now() + Math.min(1000 * 2 ** outages, 3_600_000));
      show({ cause: clip(causeOf(error), 300), until });
      await sleep(until - Date.now());
      show(null);
    }
  }
}
