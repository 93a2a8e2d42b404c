import type { RowRecord } from '../row/record.js';

export interface CatchRate {
  reviewer: string;
  caught: number;
  planted: number;
  costUsd: number;
}

/** For each executor and model that was tested. */
export function catchRates(rows: readonly RowRecord[]): CatchRate[] {
  const rates = new Map<string, CatchRate>();
  for (const { agent, usage, control } of rows.flatMap(({ runs }) => runs)) {
    if (!control) continue;
    const reviewer = agent.model ? `${agent.executor} (${agent.model})` : agent.executor;
    const rate = rates.get(reviewer) ?? { reviewer, caught: 0, planted: 0, costUsd: 0 };
    rate.costUsd += usage?.costUsd ?? 0;
    rate.planted += Number(control !== 'pending');
    rate.caught += Number(control === 'caught');
    rates.set(reviewer, rate);
  }
  return [...rates.values()];
}
