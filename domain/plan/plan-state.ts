import type { PlanState } from './plan-table.js';
import type { SourceMark } from './row.js';

/** A plan's table shows less than a tracker does. */
export function planStateOf({ rung, flag }: SourceMark): PlanState {
  if (flag) return 'STOPPED';
  return rung === 'in-flight' || rung === 'in-review' ? 'running' : 'not started';
}
