import type { SourceMark } from './plan-row.js';

export type PlanState = 'not started' | 'running' | 'DONE' | 'PARTIAL' | 'STOPPED';

/** A plan's table shows less than a tracker does. */
export function planStateOf({ rung, flag }: SourceMark): PlanState {
  if (flag) return 'STOPPED';
  return rung === 'in-flight' || rung === 'in-review' ? 'running' : 'not started';
}
