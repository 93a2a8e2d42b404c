import type { OptionalStep } from './optional-step.js';
import { testReviewer } from './test-reviewer/step.js';

/** In the order in which a row takes them. Journals and `--json` hold these names. */
const STEPS = { control: testReviewer };

export type OptionalStepName = keyof typeof STEPS;
export const OPTIONAL_STEPS: Record<OptionalStepName, OptionalStep> = STEPS;
export const OPTIONAL_STEP_NAMES = Object.keys(STEPS) as OptionalStepName[];
export const isOptionalStep = (name: string | null | undefined): name is OptionalStepName =>
  OPTIONAL_STEP_NAMES.some((known) => known === name);

/** A run or a review holds what a step left on it under the step's name. */
export type ByOptionalStep<Value> = Partial<Record<OptionalStepName, Value>>;

export const isOptionalRun = (run: ByOptionalStep<string>): boolean => OPTIONAL_STEP_NAMES.some((name) => run[name]);

/** A sentence for each step that followed the review. */
export function describeOptionalSteps(review: ByOptionalStep<unknown>): ByOptionalStep<string> {
  const taken = OPTIONAL_STEP_NAMES.filter((name) => review[name] !== undefined);
  return Object.fromEntries(taken.map((name) => [name, OPTIONAL_STEPS[name].describe(review[name])]));
}
