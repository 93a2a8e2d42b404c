import type { Grant } from '../orders.js';
import type { RowSpec } from '../plan/row.js';
import { isCarried } from '../plan/stages.js';
import type { Board } from './board.js';
import type { RowUpdate } from './row-update.js';
import { holdOf, isLanding } from './scheduling.js';

export interface LandingWish {
  /** Rows that an operator has told to land, since the wave last settled. */
  asked: ReadonlySet<string>;
  /** Every row lands as it is delivered. */
  all: boolean;
  /** The wave is paused or cancelled, so only `asked` counts. */
  suspended: boolean;
  halted: boolean;
}

const awaitsLanding = ({ phase, delivery }: RowUpdate): boolean =>
  phase === 'delivered' && !delivery?.landed && Boolean(delivery?.pr);

/** How the work that a row was built on has changed since, if it has. */
function changeUnder({ builtOn }: RowUpdate, { updates }: Board): string {
  return builtOn
    .flatMap(({ row, edition }) => {
      const blocker = updates.get(row);
      if (blocker?.phase === 'dropped') return [`${row} is ${blocker.state}`];
      return blocker?.delivery && blocker.delivery.edition !== edition ? [`${row} was revised`] : [];
    })
    .join(', ');
}

function blockersLanded({ builtOn }: RowUpdate, { updates }: Board): boolean {
  return builtOn.every(({ row }) => updates.get(row)?.delivery?.landed);
}

/** Without it, a file that this row deleted from a squashed blocker would come back. */
function needsRestack(own: RowUpdate, board: Board): boolean {
  const isSquashed = ({ row, head }: RowUpdate['builtOn'][number]): boolean => {
    const landed = board.updates.get(row)?.delivery?.landed;
    return landed?.squashed === true && landed.commit !== head;
  };
  return !own.delivery?.restacked && blockersLanded(own, board) && own.builtOn.some(isSquashed);
}

/** What delivered rows must do, whether or not anyone has asked for a landing. */
export function upkeep(board: Board): Grant[] {
  return [...board.updates.values()].filter(awaitsLanding).flatMap((own): Grant[] => {
    const change = changeUnder(own, board);
    if (change) return [{ row: own.row, turn: { for: 'blockers', change } }];
    return needsRestack(own, board) ? [{ row: own.row, turn: { for: 'restack' } }] : [];
  });
}

function landingGrant(spec: RowSpec, board: Board): Grant {
  const checks = board.rows.flatMap(({ id, repo }) => {
    const delivery = board.updates.get(id)?.delivery;
    return delivery?.landed && repo === spec.repo ? delivery.checks : [];
  });
  return { row: spec.id, turn: { for: 'land', checks: [...new Set(checks)] } };
}

/** The row whose turn it is to land. A running row keeps its place; a stopped or held one is passed over. */
export function nextLanding(board: Board, { asked, all, suspended, halted }: LandingWish): Grant | null {
  // A landing that was under way when the wave was carried over goes on first.
  const interrupted = board.rows.find(({ id }) => isLanding(board.updates.get(id)));
  if (interrupted) return landingGrant(interrupted, board);
  for (const spec of board.rows) {
    const own = board.updates.get(spec.id);
    if (!own || own.delivery?.landed || isCarried(spec)) continue;
    if (!asked.has(own.row) && (suspended || own.delivery?.held || !(all || own.delivery?.landing))) continue;
    const movable = own.phase === 'due' && !holdOf(spec, board) && !(halted && own.needsAgent);
    if (own.phase === 'working' || movable) return null;
    if (!awaitsLanding(own) || changeUnder(own, board) || !blockersLanded(own, board)) continue;
    if (needsRestack(own, board)) return null;
    return landingGrant(spec, board);
  }
  return null;
}
