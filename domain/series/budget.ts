// The waves of a campaign or a war room share one budget. A watch's budget is for a day, and watch/limits.ts has its
// rules.

import type { Settlement } from '../wave/signals.js';
import { latestWave, type SeriesInput, type SeriesState } from './state.js';

type Series = Pick<SeriesInput, 'identity' | 'state'>;

/** A wave's budget must be above zero. A budget this small lets no agent start. */
const SPENT = 1e-9;

/** The budget of the next wave, if the series has one. */
export const budgetLeft = ({ budgetUsd, spentUsd }: SeriesState): number | undefined =>
  budgetUsd === null ? undefined : Math.max(SPENT, budgetUsd - spentUsd);

/**
 * What a settlement changes in the series' costs, or null for nothing. A decision can wake an earlier wave, and what
 * that wave then spends comes out of the same budget.
 */
export function countCost(series: Series, { wave, costUsd }: Settlement): Partial<SeriesState> | null {
  const { costs = {}, budgetUsd, spentUsd, running, watch } = series.state;
  const isEarlier = !running || wave !== latestWave(series);
  const before = costs[wave];
  if (watch || budgetUsd === null || before === costUsd || (isEarlier && before === undefined)) return null;
  const added = isEarlier ? costUsd - (before ?? 0) : 0;
  return { costs: { ...costs, [wave]: costUsd }, spentUsd: spentUsd + added };
}

/** The budget of each wave that may still be open. Each may spend all that is left, since only one has the lane. */
export function allowances(series: Series): { wave: string; budgetUsd: number }[] {
  const { costs, budgetUsd, spentUsd, running } = series.state;
  if (!costs || budgetUsd === null) return [];
  const latest = latestWave(series);
  const ofLatest = running ? (costs[latest] ?? 0) : 0;
  const left = Math.max(0, budgetUsd - spentUsd - ofLatest);
  const open = running ? { ...costs, [latest]: ofLatest } : costs;
  return Object.entries(open).map(([wave, costUsd]) => ({ wave, budgetUsd: costUsd + left }));
}
