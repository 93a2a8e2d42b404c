import { carryActivities } from './common/carry.js';
import type { HostContext } from './common/context.js';
import { deliveryActivities } from './delivery/index.js';
import { landingActivities } from './landing/index.js';
import { rowActivities } from './row/index.js';
import { seriesActivities } from './series/index.js';
import { waveActivities } from './wave/index.js';

/**
 * The steps that may run as local activities. Each takes milliseconds, runs no hook, signs nothing, and changes nothing
 * that anyone else acts on.
 */
export type ShortStep = 'readText' | 'claimBranch' | 'mark' | 'scribe' | 'openPullRequest';

/**
 * Every activity, bound to one checkout. An activity is a step with effects that a workflow calls: it joins the
 * adapters to the rules of domain/, and must give the same result if it runs twice. Each folder here registers its
 * activities in its index.ts, wrapped by common/guard.ts.
 */
export function createActivities(context: HostContext) {
  const activities = {
    ...waveActivities(context),
    ...rowActivities(context),
    ...deliveryActivities(context),
    ...landingActivities(context),
    ...seriesActivities(context),
    ...carryActivities(context),
  };
  return {
    ...activities,
    /** A local activity. Null if the workflow runs on another host than the one that the step needs. */
    async inPlace(host: string, step: ShortStep, request: unknown): Promise<{ result: unknown } | null> {
      return host === context.host ? { result: await activities[step](request as never) } : null;
    },
  };
}
