import type { Grant, Turn } from '../../row/orders.js';
import type { RowSpec } from '../../task/plan-row.js';
import { isCarried, stageOf } from '../../task/stages.js';
import type { Board } from '../row-update.js';
import { type GateFault, openFaults } from './gates.js';

/**
 * The faults that a row must answer. A fault with no owner stops the last row, once the stages before its gate are
 * done.
 */
function faultsOf(row: RowSpec, faults: readonly GateFault[], { rows, updates }: Board): GateFault[] {
  if (isCarried(row)) return faults.filter(({ owner }) => owner === row.id);
  const isDone = ({ id }: RowSpec): boolean =>
    updates.get(id)?.phase === 'delivered' && !faults.some(({ owner }) => owner === id);
  return faults.filter(
    ({ owner, after }) => owner === null && rows.every((other) => stageOf(other) > after || isDone(other)),
  );
}

function turnFor(row: RowSpec, faults: readonly GateFault[], board: Board): Turn | null {
  const own = board.updates.get(row.id);
  const [first, ...others] = faultsOf(row, faults, board);
  if (own?.phase === 'stopped' && own.stop?.reason === 'closure-blocked')
    return first && first.gate !== 'outdated' ? null : { for: 'unblock' };
  if (!first || own?.phase !== (isCarried(row) ? 'delivered' : 'due')) return null;
  if (first.gate === 'outdated') return { for: 'rerun' };
  const all = [first, ...others].slice(0, 20);
  const objection = {
    reason: 'closure-blocked',
    lead: `The closure gate "${first.gate}" fails.`,
    // The delivery owns no fault, and only shows what a person must do.
    keys: isCarried(row) ? [...new Set(all.map(({ key }) => key))] : [],
    findings: all.map(({ finding }) => finding),
  };
  return { for: 'objection', objection };
}

/** What closure asks of a wave file's rows now: to run again, to stop, or to land with the one PR. */
export function closureGrants(board: Board): Grant[] {
  const delivery = board.rows.at(-1);
  const update = board.updates.get(delivery?.id ?? '');
  if (delivery?.part?.role !== 'delivery') return [];
  const landed = update?.delivery?.landed;
  const faults = openFaults(board);
  return board.rows.flatMap((row): Grant[] => {
    const own = board.updates.get(row.id);
    if (landed && own?.phase === 'delivered' && !own.delivery?.landed)
      return [{ row: row.id, turn: { for: 'forge', event: { key: 'merged', kind: 'merged', commit: landed.commit } } }];
    const turn = update?.started || update?.phase === 'dropped' ? null : turnFor(row, faults, board);
    return turn ? [{ row: row.id, turn }] : [];
  });
}
