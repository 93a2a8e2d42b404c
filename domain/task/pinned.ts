import type { Config } from '../config/config.js';
import type { RowRules, RowSpec } from './plan-row.js';

type Section = 'host' | 'review' | 'sandbox' | 'verify' | 'worktree';

/**
 * The defaults that a wave or series began with, where they are no longer Wave's. Pinned defaults hold for as long
 * as the wave or series is open. Only history/formats/ sets them.
 */
export interface Pinned {
  /** The values of the keys that the operator's file leaves out, also after a `resume` or a `retry`. */
  config: { [Name in Section]?: Partial<Config[Name]> };
  /** The rules for the rows that the wave or series has yet to take. */
  rules: Partial<RowRules>;
  /** For a campaign: no row joins a wave that has begun. */
  fixedWaves?: boolean;
}

export function withPinnedRules<Row extends RowSpec>(rows: Row[], pinned: Pick<Pinned, 'rules'> | undefined): Row[] {
  if (!pinned) return rows;
  // A row that names no files, such as a sentence, has none to own.
  const { ownsFiles: _, ...ofAnyRow } = pinned.rules;
  return rows.map((row) => ({ ...row, rules: row.files.length > 0 ? pinned.rules : ofAnyRow }));
}
