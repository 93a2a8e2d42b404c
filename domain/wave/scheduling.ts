import type { Base } from '../row/delivery.js';
import { withUpstream } from '../row/delivery-moves.js';
import type { Mention } from '../row/ledger.js';
import type { OriginalRow, Turn } from '../row/orders.js';
import { recipeOf } from '../task/compile-recipe.js';
import { predecessors } from '../task/order.js';
import type { RowSpec } from '../task/plan-row.js';
import { stageOf } from '../task/stages.js';
import { openFaults } from './closure/gates.js';
import { isUsable, originalOf, standIns } from './duplicates.js';
import type { Board, RowUpdate } from './row-update.js';
import { isLanding } from './row-update.js';

export interface Hold {
  on: 'rows' | 'human' | 'external';
  ids: string[];
  /** The closure gate that holds the row. No `release` lifts such a hold. */
  gate?: string;
}

/** Whether a blocker is in another repository. A row cannot build on such a commit, and waits for it to land. */
export const isElsewhere = (id: string, { repo }: RowSpec, { rows }: Board): boolean =>
  rows.some((other) => other.id === id && other.repo !== repo);

const isUnfinished = (update: RowUpdate | undefined): boolean =>
  update !== undefined &&
  update.phase !== 'delivered' &&
  update.phase !== 'dropped' &&
  !update.delivery?.landed &&
  !isLanding(update);

/** What keeps a row from starting. A dropped blocker holds it for good; a dropped overlap does not. */
export function holdOf(row: RowSpec, board: Board): Hold | null {
  const own = board.updates.get(row.id);
  if (own?.phase === 'due' && own.step === 'compare') {
    const original = originalOf(row, board);
    const isAwaited = original && !original.objection && !isUsable(original.id, board);
    return isAwaited ? { on: 'rows', ids: [original.id] } : null;
  }
  if (own?.phase !== 'due' || (own.started && own.step !== 'rebuild')) return null;
  if (own.remaking) {
    const ids = own.builtOn.map((base) => base.row).filter((id) => isUnfinished(board.updates.get(id)));
    return ids.length ? { on: 'rows', ids } : null;
  }
  const faults = stageOf(row) < 0 ? [] : openFaults(board);
  const ids = predecessors(row).filter((id) => {
    if (faults.some(({ owner }) => owner === id)) return true;
    const { phase, delivery } = board.updates.get(id) ?? {};
    return (
      (!isUsable(id, board) || isElsewhere(id, row, board)) &&
      !delivery?.landed &&
      (phase !== 'dropped' || (row.waitsOn.includes(id) && own.step !== 'rebuild'))
    );
  });
  if (row.gate && !own.released) return { on: row.gate.on, ids };
  if (ids.length) return { on: 'rows', ids };
  const gate = faults.find(({ owner, after }) => owner === null && after < stageOf(row))?.gate;
  return gate ? { on: 'external', ids, gate } : null;
}

/** The commits that a row's anchor must contain: its blockers' reviewed ones, or what they landed as. */
function basesOf(row: RowSpec, ids: string[], board: Board): Base[] {
  const blockers = ids.flatMap((id) => standIns(id, board));
  // What a blocker was adapted on comes with its commit.
  const beneath = blockers.flatMap((id) => board.updates.get(id)?.adaptations.flat() ?? []).map((base) => base.row);
  return [...new Set([...beneath, ...blockers])].flatMap((id) => {
    const update = board.updates.get(id);
    if (!update?.delivery || update.nothingToDo || isElsewhere(id, row, board)) return [];
    const { landed, head, anchor, edition } = update.delivery;
    if (landed) return [{ row: id, head: landed.commit, edition }];
    return update.phase === 'delivered' || isLanding(update) || !blockers.includes(id)
      ? [{ row: id, head, edition, anchor }]
      : [];
  });
}

/** For each row, the length of the longest chain of rows that wait behind it. */
function chainLengths(board: Board): Map<string, number> {
  const lengths = new Map<string, number>();
  for (const row of board.rows.toReversed()) {
    const through = (lengths.get(row.id) ?? 0) + 1;
    for (const id of predecessors(row)) lengths.set(id, Math.max(lengths.get(id) ?? 0, through));
  }
  return lengths;
}

/** The rows to give a slot now: running agents and rows that have begun, then the longest chain, then merge order. */
export function chooseRows(
  board: Board,
  { parallel, halted }: { parallel: number; halted: boolean },
  mayStart: (row: RowSpec) => boolean = () => true,
): RowSpec[] {
  const working = board.rows.filter(({ id }) => board.updates.get(id)?.phase === 'working');
  if (working.length >= parallel) return [];

  const chains = chainLengths(board);
  const rank = ({ id }: RowSpec): number => {
    const { started, agentRuns } = board.updates.get(id) ?? {};
    return (Number(started) + Number(agentRuns)) * board.rows.length + (chains.get(id) ?? 0);
  };
  const due = board.rows.filter((row) => {
    const update = board.updates.get(row.id);
    return (
      update?.phase === 'due' &&
      !isLanding(update) &&
      !(halted && update.needsAgent) &&
      !holdOf(row, board) &&
      mayStart(row)
    );
  });
  const chosen: RowSpec[] = [];
  const passedOver: RowSpec[] = [];
  for (const row of due.sort((a, b) => rank(b) - rank(a))) {
    const busy = [...working, ...chosen];
    if (busy.length >= parallel) break;
    const collides = busy.some((other) => row.overlaps.includes(other.id) || other.overlaps.includes(row.id));
    // A row that owns its files never runs beside an overlapping row. Order alone would not ensure that, since a
    // decision can wake a delivered row while the one behind it runs.
    if (collides && recipeOf(row).ownsFiles) continue;
    // For any other row, an overlap only decides who starts first when slots are short.
    (collides && !board.updates.get(row.id)?.started ? passedOver : chosen).push(row);
  }
  return [...chosen, ...passedOver].slice(0, parallel - working.length);
}

/** The work of a row with nothing to do may be on the default branch alone. */
const isUnchanged = (id: string, { updates }: Board): boolean => updates.get(id)?.nothingToDo !== undefined;

function originalRowOf(row: RowSpec, board: Board): OriginalRow | undefined {
  const { id = '', objection } = originalOf(row, board) ?? {};
  if (objection) return { objection };
  const delivery = board.updates.get(id)?.delivery;
  if (!delivery) return undefined;
  const { head, edition } = delivery;
  return { row: { row: id, head, edition }, bases: basesOf(row, [id], board), fresh: isUnchanged(id, board) };
}

const MOST_MENTIONS = 10;

function mentionsOf({ id }: RowSpec, { updates }: Board): Mention[] {
  return [...updates.values()]
    .flatMap(({ row, phase, mentions = [] }) =>
      mentions.flatMap((mention) => (mention.row === id && phase !== 'dropped' ? { row, text: mention.text } : [])),
    )
    .slice(0, MOST_MENTIONS);
}

export function workTurn(row: RowSpec, board: Board): Turn {
  const own = board.updates.get(row.id);
  const fresh =
    row.source !== undefined || row.waitsOn.some((id) => isElsewhere(id, row, board) || isUnchanged(id, board));
  const bases = basesOf(row, own?.remaking ? own.builtOn.map((base) => base.row) : predecessors(row), board);
  const [original, mentions] = [originalRowOf(row, board), mentionsOf(row, board)];
  const landedAs = (id: string): string | undefined => board.updates.get(id)?.delivery?.landed?.commit;
  const beneath = [...bases.map((base) => base.row), ...(own?.adapting?.on ?? [])];
  return {
    for: 'work',
    bases,
    upstream: withUpstream(bases.flatMap((base) => landedAs(base.row) ?? board.updates.get(base.row)?.upstream ?? [])),
    landed: beneath.filter(landedAs),
    mergeIndex: board.rows.indexOf(row),
    ...(fresh && { fresh }),
    ...(original && { original }),
    ...(mentions.length > 0 && { mentions }),
    ...(board.records?.length ? { hasMail: true } : {}),
  };
}
