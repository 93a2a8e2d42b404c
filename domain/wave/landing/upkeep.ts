import { listed } from '../../base/text.js';
import type { Base } from '../../row/delivery.js';
import type { Grant, Turn } from '../../row/orders.js';
import type { RowSpec } from '../../task/plan-row.js';
import type { Board, RowUpdate } from '../row-update.js';
import { isElsewhere } from '../scheduling.js';
import { awaitsClosing, awaitsLanding, type Candidates, changeOf, contentsOf, reliedOn } from './candidates.js';
import { agreedAt, isAgreed, standingHold } from './clearance.js';

// What delivered rows must do because another row has changed, whether or not anyone has asked for a landing.

/** Whether a row holds the commit of another row that still needs an approval. */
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

/** Whether `above` is to land now without the row beneath it. Rows that share one yes wait for an approval together. */
function isLeftBehind(beneath: string, above: string, candidates: Candidates): boolean {
  const [other, own] = [candidates.of(beneath), candidates.of(above)];
  if (!isAgreed(own) || standingHold(own)) return false;
  const hold = standingHold(other);
  return !isAgreed(other) || (hold !== null && (!hold.byRule || Number(agreedAt(own)) > Number(agreedAt(other))));
}

/** Whether a row that another was adapted on will still land as it was. */
function staysBeneath({ row, edition }: Base, own: RowUpdate, board: Board, candidates: Candidates): boolean {
  const other = board.updates.get(row);
  if (other?.delivery?.edition !== edition) return false;
  const { phase, adapting, head, step, delivery } = other;
  if (delivery.landed) return true;
  const isRevised = !adapting && (head !== delivery.head || step === 'work');
  const isHeld = delivery.gated || isBehindGate(other, board);
  return phase !== 'dropped' && phase !== 'stopped' && !isRevised && !isHeld && !isLeftBehind(row, own.row, candidates);
}

/** The row's blockers that had nothing to do when it began, and have a change now. */
function reopenedBlockers(spec: RowSpec, own: RowUpdate, board: Board): string[] {
  return spec.waitsOn.filter((id) => {
    const { phase, delivery } = board.updates.get(id) ?? {};
    const hasNewChange = phase !== 'dropped' && delivery?.pr && delivery.edition > 0;
    return hasNewChange && !own.builtOn.some(({ row }) => row === id) && !isElsewhere(id, spec, board);
  });
}

/** A row with nothing to do needs no merge, so its wave lands it: once it has its yes, and all that it relies on has landed. */
function closingTurn(own: RowUpdate, board: Board, candidates: Candidates): Turn | null {
  const { rows = [], commit } = own.nothingToDo ?? {};
  if (rows.some((base) => changeOf(base, board))) return { for: 'original-changed' };
  const commits = reliedOn(own).map(({ row }) => board.updates.get(row)?.delivery?.landed?.commit);
  if (!commit || commits.includes(undefined) || candidates.clearance(own.row).is !== 'clear') return null;
  return { for: 'landed', landed: { commit: commits[0] ?? commit, squashed: false } };
}

function turnOf(spec: RowSpec, own: RowUpdate, board: Board, candidates: Candidates): Turn | null {
  const changed = own.builtOn.filter((base) => changeOf(base, board));
  const change = changed.map((base) => changeOf(base, board)).join(', ');
  const isSpare = ({ row, dispensable }: Base): boolean => Boolean(dispensable ?? board.updates.get(row)?.nothingToDo);
  if (change) return { for: changed.every(isSpare) ? 'shed' : 'blockers', change };
  const reopened = reopenedBlockers(spec, own, board);
  if (reopened.length) return { for: 'blockers', change: `${listed(reopened)} needed a change after all` };
  const keep = own.adaptations.findIndex((on) => !on.every((base) => staysBeneath(base, own, board, candidates)));
  if (keep >= 0) return { for: 'return', keep };
  if (own.nothingToDo) return closingTurn(own, board, candidates);
  const { pr, gated, draft, held } = own.delivery ?? {};
  // The yes has ended, so the PR must leave the forge's merge queue.
  if (held?.queued && !candidates.isAgreed(own.row)) return { for: 'release', held: null };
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

export function upkeep(board: Board, candidates: Candidates): Grant[] {
  const landed = landedWithin(board);
  return board.rows.flatMap((spec) => {
    const own = board.updates.get(spec.id);
    const isResting = own && (awaitsLanding(own) || awaitsClosing(own));
    const turn = landed.get(spec.id) ?? (isResting ? turnOf(spec, own, board, candidates) : null);
    return turn ? [{ row: spec.id, turn }] : [];
  });
}
