// How a row with nothing to do stands to the other rows: which row it may be a duplicate of, and whose commits stand in
// for its own.

import { namesRow, rowName } from '../base/ids.js';
import { words } from '../base/text.js';
import { noOriginal, pullRequestNumberIn } from '../row/nothing-to-do.js';
import type { WaveObjection } from '../row/orders.js';
import type { BlockerGraph } from '../task/order.js';
import { blockersBehind, predecessors } from '../task/order.js';
import type { RowSpec } from '../task/plan-row.js';
import { changeOf, reliedOn } from './landing/candidates.js';
import type { Board } from './row-update.js';

/** The row that a duplicate names, by its id or by its PR. */
function namedRow({ id, repo }: RowSpec, { rows, updates }: Board): RowSpec | undefined {
  const of = updates.get(id)?.duplicateOf;
  if (of === undefined) return undefined;
  const others = rows.filter((other) => other.id !== id && other.repo === repo && !other.part);
  const number = pullRequestNumberIn(of);
  const byPr = others.find((other) => number !== null && updates.get(other.id)?.delivery?.pr?.number === number);
  const byId = words(of.replace(/[(),:"`]/g, ' '))
    .map((word) => others.find((other) => namesRow(word, other.id)))
    .find(Boolean);
  return /^(PR|pull request) *#?\d/i.test(of) ? byPr : (byId ?? byPr);
}

/** For each row, the rows that must be delivered before it can be. */
function dependencies(board: Board): BlockerGraph {
  return new Map(
    board.rows.map((row) => {
      const update = board.updates.get(row.id);
      if (!update || update.delivery?.landed) return [row.id, []];
      const named = update.phase === 'due' ? namedRow(row, board)?.id : undefined;
      const others = [...predecessors(row), ...reliedOn(update).map((base) => base.row)];
      return [row.id, named ? [...others, named] : others];
    }),
  );
}

/** Whether the row must give up its claim to break a circle. Of several duplicates in a circle, the first does the work. */
function closesCircle({ id }: RowSpec, board: Board): boolean {
  const graph = dependencies(board);
  const behind = blockersBehind(graph, id);
  const first = board.rows.find(
    (row) => behind.has(row.id) && namedRow(row, board) && blockersBehind(graph, row.id).has(id),
  );
  return first?.id === id;
}

/** Whether other rows can use the row's work now. */
export function isUsable(id: string, board: Board): boolean {
  const update = board.updates.get(id);
  if (update?.delivery?.landed) return true;
  if (update?.phase !== 'delivered') return false;
  const { nothingToDo } = update;
  if (!nothingToDo) return true;
  if (nothingToDo.pr && !nothingToDo.pr.isMerged) return false;
  return reliedOn(update).every((base) => !changeOf(base, board) && isUsable(base.row, board));
}

/** The rows whose commits hold a row's work: the row itself or, if it has nothing to do, those that it relies on. */
export function standIns(id: string, board: Board): string[] {
  const update = board.updates.get(id);
  return update?.nothingToDo ? reliedOn(update).flatMap((base) => standIns(base.row, board)) : [id];
}

/** The row that a duplicate names, and why that cannot be its original, if it cannot. */
export function originalOf(row: RowSpec, board: Board): { id: string; objection?: WaveObjection } | undefined {
  const id = namedRow(row, board)?.id;
  if (id === undefined) return undefined;
  const { phase, state } = board.updates.get(id) ?? {};
  const why = phase === 'dropped' ? `is ${state}` : closesCircle(row, board) && 'relies on this row';
  return why ? { id, objection: noOriginal(id, `${rowName(id)} ${why}`) } : { id };
}
