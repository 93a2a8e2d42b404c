import { predecessors } from './order.js';
import type { RowSpec } from './row.js';

/** How long a wave would take if its rows were all equally long, and none were held. */
export interface Rounds {
  count: number;
  /** How many fewer it would take under `integrate`. */
  savable: number;
  parallel: number;
}

type Ordering = Parameters<typeof predecessors>[1];

/** Fills each round as the scheduler fills its slots: the longest chain first. Rows come in merge order. */
function countRounds(rows: readonly RowSpec[], ordering: Ordering, parallel: number): number {
  const steps = rows.map((row) => ({ id: row.id, after: predecessors(row, ordering) }));
  const behind = new Map<string, number>();
  const chainOf = (id: string): number => behind.get(id) ?? 0;
  for (const { id, after } of steps.toReversed())
    for (const other of after) behind.set(other, Math.max(chainOf(other), chainOf(id) + 1));
  steps.sort((a, b) => chainOf(b.id) - chainOf(a.id));

  const left = new Set(steps.map(({ id }) => id));
  for (let count = 0; ; count++) {
    const ready = steps.filter(({ id, after }) => left.has(id) && !after.findLast((other) => left.has(other)));
    if (ready.length === 0) return count;
    for (const { id } of ready.slice(0, parallel)) left.delete(id);
  }
}

export function roundsOf(rows: readonly RowSpec[], ordering: Ordering, parallel: number): Rounds {
  const count = countRounds(rows, ordering, parallel);
  const integrated = countRounds(rows, { ...ordering, integrate: true }, parallel);
  return { count, savable: Math.max(0, count - integrated), parallel };
}
