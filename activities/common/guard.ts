import { ApplicationFailure, Context } from '@temporalio/activity';
import { redactProjectSecrets } from '../../adapters/git/secrets/project-secrets.js';
import { exitIfCheckoutLeft } from '../../adapters/system/checkout-identity.js';
import { DiskFullError, namingFullDisk } from '../../adapters/system/disk.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { asOneStep } from '../../adapters/system/read-once.js';
import { loadSecrets, redact } from '../../adapters/system/secrets/secrets.js';
import { type Job, placeOf, type Workspace } from '../../adapters/worktrees/place/place.js';
import { HeadMovedError, messageOf, OutageError, UsageError, WaveError } from '../../domain/base/errors.js';
import { clip } from '../../domain/base/text.js';

/**
 * How often an activity is tried after an error of unknown cause. Temporal's own count would include crashes and sleep.
 */
const MOST_TRIES = 4;
const failures = new Map<string, number>();

/** The running activity, as the durable runner sees it. */
export function activityWatch(): Workspace['watch'] {
  const context = Context.current();
  return {
    signal: context.cancellationSignal,
    withdrawn: () => context.cancellationDetails?.cancelRequested === true,
  };
}

function toFailure(error: unknown, key: string): unknown {
  const { cancellationSignal } = Context.current();
  if (cancellationSignal.aborted) return cancellationSignal.reason;
  if (error instanceof DiskFullError) return ApplicationFailure.retryable(clip(redact(error.message), 3000));
  const tries = (failures.get(key) ?? 0) + 1;
  const nonRetryable = error instanceof WaveError || error instanceof UsageError || tries >= MOST_TRIES;
  if (nonRetryable) failures.delete(key);
  else failures.set(key, tries);
  // A new error, since the stack and causes of the old one are not redacted.
  const outage = error instanceof OutageError ? { type: error.name, details: [error.retryAt] } : {};
  const moved = error instanceof HeadMovedError ? { type: error.name, details: [error.found, error.head] } : {};
  const message = clip(redact(messageOf(error)), 3000);
  return ApplicationFailure.create({ message, nonRetryable, ...outage, ...moved });
}

/** Gives an activity its heartbeat, a bound on its tries, and errors that are safe to keep in history. */
export function guarded<Args extends unknown[], Result>(
  activity: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  return async (...args) => {
    const context = Context.current();
    const key = `${context.info.workflowExecution?.runId}/${context.info.activityId}`;
    const timeout = context.info.heartbeatTimeoutMs ?? 0;
    // Each beat is a write for the server. Most steps are over before their first.
    const beating = timeout ? setInterval(() => context.heartbeat(), timeout / (timeout > 5000 ? 3 : 5)) : undefined;
    try {
      await loadSecrets();
      exitIfCheckoutLeft();
      // After a missed heartbeat, the try that Temporal gave up on may still be running here.
      const result = await oneAtATime(key, () => activity(...args)).finally(exitIfCheckoutLeft);
      failures.delete(key);
      return result;
    } catch (error) {
      throw toFailure(namingFullDisk(error), key);
    } finally {
      clearInterval(beating);
    }
  };
}

/** A guarded activity of one row, which is handed the row's place on this host. */
export function forJob<Request extends { job: Job }, Result>(
  root: string,
  activity: (workspace: Workspace, request: Request) => Promise<Result>,
): (request: Request) => Promise<Result> {
  return guarded((request: Request) => {
    const { ref, config, spec } = request.job;
    const workspace = { ref, config, place: placeOf(root, ref, spec.repo), watch: activityWatch() };
    // After a carry-over, the earlier run's try at this step may still be ending here.
    return oneAtATime(`${workspace.place.dir}:${Context.current().info.activityType}`, async () => {
      await redactProjectSecrets(workspace.place.root, config);
      return asOneStep(() => activity(workspace, request));
    });
  });
}
