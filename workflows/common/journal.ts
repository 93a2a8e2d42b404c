import { upsertMemo, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import { JOURNAL_KEY, JOURNAL_VERSION, type Stamped, withinLimit } from '../../domain/base/journal.js';
import type { WaveIdentity } from '../../domain/wave/input.js';

/**
 * The server copies a workflow's memo into every listing, so an entry larger than this is removed from the memo again.
 */
const MOST_LISTED_CHARACTERS = 500;

/** Writes an entry into history in this workflow task, so it is there before any activity that follows. */
export function journal<Entry extends object>(entry: Entry): Stamped<Entry> {
  const stamped: Stamped<Entry> = { ...withinLimit(entry), v: JOURNAL_VERSION, at: Date.now() };
  upsertMemo({ [JOURNAL_KEY]: stamped });
  if (JSON.stringify(stamped).length > MOST_LISTED_CHARACTERS) upsertMemo({ [JOURNAL_KEY]: null });
  return stamped;
}

const NEEDS_PERSON = { name: 'WaveNeedsPerson', type: 'BOOL' } as const;

/** Lets the Web UI filter by "needs a person". */
export function showNeedsPerson({ searchable }: Pick<WaveIdentity, 'searchable'>, value: boolean): void {
  const shown = workflowInfo().typedSearchAttributes.get(NEEDS_PERSON) ?? false;
  if (searchable && shown !== value) upsertSearchAttributes([{ key: NEEDS_PERSON, value }]);
}
