import type { RowSpec } from '../task/plan-row.js';
import type { CoordinationRecord, Ticket } from './coordination/records.js';
import type { RowUpdate } from './row-update.js';

export interface Board {
  /** In merge order. */
  rows: readonly RowSpec[];
  updates: ReadonlyMap<string, RowUpdate>;
  records?: readonly CoordinationRecord[];
  tickets?: readonly Ticket[];
}
