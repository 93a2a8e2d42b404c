// A budget is dealt out to rows in shares. A row's agents are ended when its share is spent, and the shares never add
// up to more than is left. So the budget holds on any number of hosts, without news from running agents.

import { howToPrice } from '../agents/billing.js';
import { isKnown } from '../agents/spending.js';
import { rowName } from '../base/ids.js';
import { sum } from '../base/numbers.js';
import type { Run } from '../row/ledger.js';

/** Sums of prices drift in their last bits. */
export const DUST_USD = 1e-9;
/** Once less than this part of the budget is left, none is kept back for rows that may come later. */
const LAST_PART = 0.1;

/** The fields of a row's update that the budget needs. */
interface Spender {
  phase: string;
  agentRuns: boolean;
  costUsd: number;
  ceilingUsd?: number;
  unpricedAt?: number;
}

/**
 * What no row has spent or been promised. The amount is negative if the budget was lowered, or a last reply went over.
 */
export function freeUsd(budgetUsd: number, rows: readonly Spender[]): number {
  return budgetUsd - sum(rows.map(({ costUsd, ceilingUsd = 0 }) => Math.max(costUsd, ceilingUsd)));
}

/** What each row that is given a slot now may spend: an equal part for each free slot that a row could take. */
export function shareUsd(budgetUsd: number, rows: readonly Spender[], parallel: number): number {
  const free = freeUsd(budgetUsd, rows);
  if (free <= DUST_USD) return 0;
  const slots = parallel - rows.filter(({ phase, agentRuns }) => phase === 'working' || agentRuns).length;
  const due = rows.filter(({ phase, agentRuns }) => phase === 'due' && !agentRuns).length;
  // A decision or an addition may bring another row while these run.
  const latecomers = free > budgetUsd * LAST_PART ? 1 : 0;
  return free / Math.max(1, Math.min(slots, due + latecomers));
}

/** Whether a run was under a budget, and its cost is unknown. */
export const isUnpriced = ({ agent, usage }: Pick<Run, 'agent' | 'usage'>): boolean =>
  agent.allowanceUsd !== undefined && usage !== null && !isKnown(usage);

/** When the latest run of unknown cost ended, unless a person has since said to go on. */
export function unpricedAt(rows: readonly Spender[], resumed: { at: number } | null): number | undefined {
  const latest = Math.max(0, ...rows.map((row) => row.unpricedAt ?? 0));
  return latest > (resumed?.at ?? 0) ? latest : undefined;
}

/** Why a wave or a series has paused itself, and the way on. */
export function unpricedNotice(rows: readonly { id: string; runs: Omit<Run, 'conversation'>[] }[]): string {
  const unpriced = rows.flatMap(({ id, runs }) => runs.filter(isUnpriced).map((run) => ({ id, ...run })));
  const last = unpriced.sort((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0)).at(-1);
  const which = last ? `a run of ${rowName(last.id)}. ${howToPrice(last.agent)}` : 'a run.';
  return `Paused, because the budget does not know the cost of ${which} A resume goes on without that cost.`;
}
