import type { Grant, Turn } from '../orders.js';
import type { Base } from '../row/delivery.js';
import type { Board } from '../wave/board.js';
import type { RowUpdate } from '../wave/row-update.js';

// What delivered rows must do because another row has changed, whether or not anyone has asked for a landing.

export interface LandingWish {
  /** Rows that an operator has told to land, since the wave last settled. */
  asked: ReadonlySet<string>;
  /** Every row lands as it is delivered. */
  all: boolean;
  /** The wave is paused or cancelled, so only `asked` counts. */
  suspended: boolean;
}

export const awaitsLanding = ({ phase, delivery }: RowUpdate): boolean =>
  phase === 'delivered' && !delivery?.landed && Boolean(delivery?.pr);

export const isWished = ({ row, delivery }: RowUpdate, { asked, all, suspended }: LandingWish): boolean =>
  asked.has(row) || (!suspended && !delivery?.held && (all || delivery?.landing === true));

/** The rows whose commits it holds. */
export const contentsOf = ({ builtOn, adaptations }: RowUpdate): Base[] => [...builtOn, ...adaptations.flat()];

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

/** Whether it holds the commit of another row that still needs an approval. */
export function isBehindGate(own: RowUpdate, { updates }: Board, bases: readonly Base[] = contentsOf(own)): boolean {
  const reached = new Set(bases.map(({ row }) => row));
  for (const id of reached) {
    const other = updates.get(id);
    if (!other?.delivery || other.delivery.landed) continue;
    if (other.delivery.gated) return true;
    for (const { row } of contentsOf(other)) reached.add(row);
  }
  return false;
}

/** Whether a row that another was adapted on will still land as it was. */
function staysBeneath({ row, edition }: Base, own: RowUpdate, board: Board, { asked, all }: LandingWish): boolean {
  const other = board.updates.get(row);
  if (other?.delivery?.edition !== edition) return false;
  const { phase, adapting, head, step, delivery } = other;
  if (delivery.landed) return true;
  const isRevised = !adapting && (head !== delivery.head || step === 'work');
  const isLeftBehind = asked.has(own.row) && !asked.has(row) && !all && !delivery.landing;
  const isHeld = (delivery.held && !asked.has(row)) || delivery.gated || isBehindGate(other, board);
  return phase !== 'dropped' && phase !== 'stopped' && !isRevised && !isHeld && !isLeftBehind;
}

function turnOf(own: RowUpdate, board: Board, wish: LandingWish): Turn | null {
  const change = changeUnder(own, board);
  if (change) return { for: 'blockers', change };
  const keep = own.adaptations.findIndex((on) => !on.every((base) => staysBeneath(base, own, board, wish)));
  if (keep >= 0) return { for: 'return', keep };
  const { pr, gated, draft } = own.delivery ?? {};
  return pr?.number && draft !== (gated || isBehindGate(own, board)) ? { for: 'republish' } : null;
}

/** A PR that a person has merged brings in the rows that it holds. */
function landedWithin({ updates }: Board): Map<string, Turn> {
  const turns = new Map<string, Turn>();
  for (const own of updates.values()) {
    const landed = own.delivery?.landed;
    for (const { row, edition } of landed ? contentsOf(own) : []) {
      const { phase, head, delivery } = updates.get(row) ?? {};
      const isAsMerged = delivery?.pr && !delivery.landed && delivery.edition === edition && delivery.head === head;
      if (landed && isAsMerged && (phase === 'delivered' || phase === 'stopped'))
        turns.set(row, {
          for: 'landed',
          landed: { commit: landed.commit, squashed: landed.squashed, within: own.row },
        });
    }
  }
  return turns;
}

export function upkeep(board: Board, wish: LandingWish): Grant[] {
  const landed = landedWithin(board);
  return [...board.updates.values()].flatMap((own) => {
    const turn = landed.get(own.row) ?? (awaitsLanding(own) ? turnOf(own, board, wish) : null);
    return turn ? [{ row: own.row, turn }] : [];
  });
}
