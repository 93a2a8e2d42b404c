import type { Fit } from '../../row/delivery.js';
import type { PullRequest } from '../../task/evidence.js';
import type { DeliveryUpdate } from '../row-update.js';
import type { Candidate } from './clearance.js';

// The rules of the merge queue. Each delivered row is an entry of the queue. The train is the default branch with the
// entries merged onto it, one after another, on no branch. A batch is a part of the train that is checked together, and
// then lands together. workflows/landing/ carries these rules out.

/** A delivered row, as the merge queue knows it. */
export interface QueueEntry
  extends Pick<DeliveryUpdate, 'branch' | 'anchor' | 'head' | 'edition' | 'checks' | 'observed'> {
  row: string;
  subject: string;
  /** The PR carries other rows' work, which ends with it. So it lands even if it is empty. */
  gathers?: true;
  pr: PullRequest;
  upstream: string[];
  /** An entry that was delivered earlier goes first. */
  deliveredAt: number;
  /** The unlanded rows that this row depends on. */
  blockers: string[];
  /** The blockers, and the unlanded rows that this row was adapted on. */
  after: string[];
  /** Neither a missing approval nor the forge holds the row. */
  free: boolean;
  candidate: Candidate;
  /** The row has a yes to land, though it may have to wait. */
  agreed: boolean;
  /** As far as the wave knows, the row is clear to land now. */
  wanted: boolean;
  /** The row has been told that its merge is next, and takes no decision until that is over. */
  locked: boolean;
  /** The row's PR still shows the commits of blockers that have been squashed. */
  outOfDate: boolean;
}

/** An entry that has been merged onto the train. `commit` holds that entry and all before it. */
export interface BatchMember {
  entry: QueueEntry;
  commit: string;
  tree: string;
  /** The forge's own merge would conflict, or give another tree. */
  needsPush: boolean;
}

export const entriesIn = (batch: readonly BatchMember[]): QueueEntry[] => batch.map(({ entry }) => entry);
export const rowsIn = (batch: readonly BatchMember[]): string[] => batch.map(({ entry }) => entry.row);

/** What people are shown of a train. */
export interface TrainState {
  state: 'checking' | 'bisecting' | 'passed' | 'awaiting-ci' | 'waiting' | 'blocked';
  rows: string[];
  /** For `waiting` and `blocked`. */
  why?: string;
}

/** Keeps only the entries whose `after` rows all come before them, or are among `placed`. */
export function withAllBeneath(entries: readonly QueueEntry[], placed: Iterable<string> = []): QueueEntry[] {
  const before = new Set(placed);
  return entries.filter(({ row, after }) => after.every((id) => before.has(id)) && before.add(row));
}

/**
 * Orders entries by time of delivery, each behind the rows beneath it. Entries that cannot land yet go last. An entry
 * whose blocker is not in the queue is left out.
 */
export function inTrainOrder(entries: readonly QueueEntry[]): QueueEntry[] {
  const left = entries.toSorted((a, b) => Number(b.free) - Number(a.free) || a.deliveredAt - b.deliveredAt);
  const placed = new Map<string, QueueEntry>();
  for (;;) {
    const index = left.findIndex(({ after }) => after.every((id) => placed.has(id)));
    const [next] = index < 0 ? [] : left.splice(index, 1);
    if (!next) return [...placed.values()];
    placed.set(next.row, { ...next, free: next.free && next.after.every((id) => placed.get(id)?.free) });
  }
}

/** These rows with all that lie beneath them, in the train's order. */
export function beneath(
  train: readonly QueueEntry[],
  rows: readonly string[],
  by: 'after' | 'blockers' = 'after',
): QueueEntry[] {
  const reached = new Set(rows);
  for (const entry of train.toReversed()) if (reached.has(entry.row)) for (const id of entry[by]) reached.add(id);
  return train.filter(({ row }) => reached.has(row));
}

/** What an entry must be adapted on to go with the rows of `against`. Null if one of those cannot land yet. */
export function fitOf(
  train: readonly QueueEntry[],
  entry: QueueEntry,
  clash: Pick<Fit, 'against' | 'files' | 'checks'>,
): Fit | null {
  const on = beneath(train, [...clash.against, ...entry.after]);
  const needed = beneath(train, entry.blockers, 'blockers');
  const optional = on.filter((other) => !needed.includes(other));
  // If this entry has a yes and the other has none, the adaptation would be undone at once.
  if (optional.some(({ free, agreed }) => !free || (entry.agreed && !agreed))) return null;
  return {
    ...clash,
    on: on.map(({ row, head, edition, anchor }) => ({ row, head, edition, anchor })),
    optional: optional.map(({ row }) => row),
  };
}
