import { byteLength, clip } from './text.js';

/** The memo key under which each entry enters history. One key, since distinct keys add up to a limit. */
export const JOURNAL_KEY = 'entry';
/** Raise this when an older build would misread a journal, and teach history/formats/ to read the one before. */
export const JOURNAL_VERSION = 3;

/** Temporal ends a workflow for a payload of 2 MB, or for 4 MB of them in one task. */
const MOST_ENTRY_BYTES = 256_000;

/** An entry as history holds it. `at` is in epoch milliseconds. */
export type Stamped<Entry> = Entry & { v: number; at: number };

/** The entry, with its longest texts cut if it is over the limit. A command is never cut, since it would be run. */
export function withinLimit<Entry>(entry: Entry): Entry {
  let text = JSON.stringify(entry);
  if (byteLength(text) <= MOST_ENTRY_BYTES) return entry;
  for (let longest = 16_000; longest >= 250 && byteLength(text) > MOST_ENTRY_BYTES; longest /= 2)
    text = JSON.stringify(entry, (key, value) =>
      typeof value === 'string' && key !== 'command' ? clip(value, longest) : value,
    );
  return JSON.parse(text);
}

/** What became of a request, for the sender to read back. */
export interface Receipt {
  requestId: string | undefined;
  refusal: string | null;
  /** For a post: the id of its record. */
  record?: string;
}

export function findReceipt(receipts: readonly Receipt[], requestId: string | undefined): Receipt | undefined {
  return requestId === undefined ? undefined : receipts.find((receipt) => receipt.requestId === requestId);
}
