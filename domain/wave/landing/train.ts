import type { Fit } from '../../row/delivery.js';
import type { PullRequest } from '../../task/evidence.js';
import type { Candidate } from './clearance.js';

// The train is the default branch plus the delivered rows, merged one after another on no branch.

/** A delivered row, as the merge queue knows it. */
export interface QueueEntry {
  row: string;
  subject: string;
  branch: string;
  anchor: string;
  head: string;
  edition: number;
  pr: PullRequest;
  checks: string[];
  observed: string[];
  upstream: string[];
  /** A lower one goes first. */
  deliveredAt: number;
  /** The unlanded rows that it depends on. */
  blockers: string[];
  /** Those, and the ones that it was adapted on. */
  after: string[];
  /** Neither a gate nor the forge holds it. */
  free: boolean;
  candidate: Candidate;
  /** It has a yes to land, though it may have to wait. */
  agreed: boolean;
  /** As far as its wave knows, it is clear to land now. */
  wanted: boolean;
  /** It has been given the turn `land`, just before its merge, so it will not change under a merge. */
  locked: boolean;
  /** Its PR still shows the commits of blockers that have been squashed. */
  outOfDate: boolean;
}

/** An entry that has joined. `commit` holds it and all before it. */
export interface BatchMember {
  entry: QueueEntry;
  commit: string;
  tree: string;
  /** The forge's own merge would conflict, or give another tree. */
  needsPush: boolean;
}

/** What people are shown of a train. */
export interface TrainState {
  state: 'checking' | 'bisecting' | 'passed' | 'awaiting-ci' | 'waiting' | 'blocked';
  rows: string[];
  /** For `waiting` and `blocked`. */
  why?: string;
}

/** Leaves out each entry that must follow one which does not come before it. */
export function withAllBeneath(entries: readonly QueueEntry[], placed: Iterable<string> = []): QueueEntry[] {
  const before = new Set(placed);
  return entries.filter(({ row, after }) => after.every((id) => before.has(id)) && before.add(row));
}

/** By deliveredAt, but behind the rows beneath it. Those that cannot land yet go last. One whose blocker is away waits. */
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

/** What an entry must be adapted on to go with `against`. Null if one of those cannot land yet. */
export function fitOf(
  train: readonly QueueEntry[],
  entry: QueueEntry,
  clash: Pick<Fit, 'against' | 'files' | 'checks'>,
): Fit | null {
  const on = beneath(train, [...clash.against, ...entry.after]);
  const needed = beneath(train, entry.blockers, 'blockers');
  const optional = on.filter((other) => !needed.includes(other));
  // With a yes that the other lacks, it would undo the adaptation at once.
  if (optional.some(({ free, agreed }) => !free || (entry.agreed && !agreed))) return null;
  return {
    ...clash,
    on: on.map(({ row, head, edition, anchor }) => ({ row, head, edition, anchor })),
    optional: optional.map(({ row }) => row),
  };
}
