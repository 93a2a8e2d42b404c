import { UsageError } from '../base/errors.js';
import { byteLength } from '../base/text.js';
import type { Config } from '../config/config.js';
import { sharedGlobs } from '../task/conflicts.js';
import type { Plan } from '../task/settings.js';
import type { WavePlan } from './wave-plan.js';

/** Temporal takes 2 MB in one payload, and 4 MB in the workflow task that starts the rows. */
const MOST_PLAN_BYTES = 1_500_000;

/** The part of a plan that goes into a wave's history. */
export function frozenPlan(config: Config, { rows, gates }: WavePlan): Plan {
  const plan = { rows, gates, sharedFiles: sharedGlobs(config) };
  if (byteLength(JSON.stringify(plan)) <= MOST_PLAN_BYTES) return plan;
  throw new UsageError(
    "The rows' titles, files and overlaps come to over 1.5 MB. Run the plan in parts, with --limit.",
  );
}
