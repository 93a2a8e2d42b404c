import { recipeOf } from './compile-recipe.js';
import type { RowSpec } from './plan-row.js';

/** Each row's blockers, by id. The keys are in plan order. */
export type BlockerGraph = ReadonlyMap<string, readonly string[]>;

/** The rows that run before this one: its blockers and, if it owns its files, the earlier rows that share one. */
export const predecessors = (row: RowSpec): string[] =>
  recipeOf(row).ownsFiles ? [...row.waitsOn, ...row.overlaps] : row.waitsOn;

/** The rows' ids with dependencies first, and otherwise in plan order. Rows that a cycle holds up come last. */
export function mergeOrder(graph: BlockerGraph): string[] {
  const left = new Set(graph.keys());
  const order: string[] = [];
  for (;;) {
    const next = [...left].find((id) => !graph.get(id)?.some((blocker) => left.has(blocker)));
    if (next === undefined) return [...order, ...left];
    left.delete(next);
    order.push(next);
  }
}

/** Every row that `id` waits on, directly or not, each with the row through which it was reached. */
export function blockersBehind(graph: BlockerGraph, id: string): Map<string, string> {
  const reached = new Map((graph.get(id) ?? []).map((blocker) => [blocker, id]));
  for (const row of reached.keys()) {
    for (const blocker of graph.get(row) ?? []) if (!reached.has(blocker)) reached.set(blocker, row);
  }
  return reached;
}

/** The shortest way from a row back to itself, as `[W1, W2, W1]`. */
export function cycleThrough(graph: BlockerGraph, id: string): string[] | null {
  const reached = blockersBehind(graph, id);
  if (!reached.has(id)) return null;
  const cycle = [id];
  do cycle.unshift(reached.get(cycle[0] ?? id) ?? id);
  while (cycle[0] !== id);
  return cycle;
}
