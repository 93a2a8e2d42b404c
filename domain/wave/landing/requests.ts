// What a person's `land` is a yes to. The client asks before it sends one, and the wave for a raw signal.

import { listed } from '../../base/text.js';
import { isCarried } from '../../task/stages.js';
import type { Board } from '../row-update.js';
import type { LandControl } from '../signals.js';
import type { Candidates } from './candidates.js';

/** The rows that have a PR of their own to land, and have not landed or been dropped. */
function unlandedRows({ rows, updates }: Board): string[] {
  return rows.flatMap((spec) => {
    const { phase, delivery } = updates.get(spec.id) ?? {};
    return isCarried(spec) || phase === 'dropped' || delivery?.landed ? [] : spec.id;
  });
}

/** The rows that a `land` speaks of. */
export const namedBy = ({ rows }: LandControl, board: Board): string[] =>
  unlandedRows(board).filter((id) => rows?.includes(id) ?? true);

/** Why the very commits that a person was shown cannot land now, or null. */
export function judgeShown(shown: Record<string, string>, board: Board, candidates: Candidates): string | null {
  const ids = Object.keys(shown);
  const unlanded = unlandedRows(board);
  const gone = ids.find((id) => !unlanded.includes(id));
  if (gone)
    return `Row ${gone} ${board.updates.get(gone)?.delivery?.landed ? 'has already landed' : 'is not there to land'}, so nothing was done.`;
  const changed = ids.find((id) => board.updates.get(id)?.head !== shown[id]);
  if (changed) return `Row ${changed} has changed since you looked, so nothing was done. Look at it again.`;
  const [refused] = candidates.agree(ids).refusals;
  if (refused) return `Row ${refused[0]} cannot land, so nothing was done. ${refused[1]}`;
  for (const id of ids) {
    const lacking = candidates.companions(id).filter((row) => !ids.includes(row) && !candidates.isAgreed(row));
    if (lacking.length)
      return `The commit of ${id} that you saw holds the work of ${listed(lacking)}, so nothing was done. Land them together.`;
  }
  return null;
}
