import { isEqual } from 'es-toolkit';
import type { Config } from '../../config/config.js';
import type { QueueTurn } from '../../row/orders.js';
import type { WaveIdentity } from '../input.js';
import type { QueueEntry, TrainState } from './train.js';

// What a wave and its merge queues tell each other.

export interface QueueInput {
  wave: WaveIdentity;
  /** As in RowInput. */
  run: string;
  /** The wave's own repository has the empty name. */
  repo: string;
  /** The queue's name, which stands where a row's id would in ids, paths and refs. No row can have such a name. */
  name: string;
}

/** All that a queue must know beside its entries. */
export interface QueueTerms {
  config: Config;
  base: string;
  /** The default branch as the wave found it. Null if the wave began on an unlanded PR. */
  start: string | null;
  forge: boolean;
  /** The wave's own configuration, if people can comment on a PR or an issue. Otherwise null. */
  replies: Config | null;
  /** The most rows that land on one check. Null means all. */
  batch: number | null;
  /** The checks of the rows that have landed. */
  landedChecks: string[];
  landedCount: number;
  /** The files that rows are being adapted in. */
  mending: string[];
  /** No row has anything left to do. */
  quiet: boolean;
  calledOff: boolean;
  /** Why nothing may land until a person has looked. */
  held: string | null;
  /** A text that changes when a person asks again, which makes whatever has failed worth another try. */
  attempt: string;
}

export interface QueueSnapshot {
  terms: QueueTerms;
  entries: QueueEntry[];
}

/** From a wave to a queue. Only what has changed is sent, since whole snapshots would square a history's size. */
export interface SnapshotChange {
  number: number;
  /** How many of the queue's reports with turns this snapshot takes into account. */
  heard: number;
  terms: Partial<QueueTerms>;
  entries: QueueEntry[];
  left: string[];
}

/** A turn is void if its row is no longer at that commit. */
export interface QueueGrant {
  row: string;
  head: string;
  turn: QueueTurn;
}

/** From a queue to its wave. */
export interface QueueReport {
  repo: string;
  /** The queue has done all that it can with the snapshot of this number. */
  done?: { number: number; grants: QueueGrant[] };
  train?: TrainState | null;
  notice?: string;
}

export type Difference = Pick<SnapshotChange, 'terms' | 'entries' | 'left'>;

export function changeBetween(before: QueueSnapshot | null, now: QueueSnapshot): Difference {
  const known = new Map(before?.entries.map((entry) => [entry.row, entry]));
  const present = new Set(now.entries.map(({ row }) => row));
  const terms = Object.entries(now.terms).filter(
    ([key, value]) => !isEqual(before?.terms[key as keyof QueueTerms], value),
  );
  return {
    terms: Object.fromEntries(terms),
    entries: now.entries.filter((entry) => !isEqual(known.get(entry.row), entry)),
    left: [...known.keys()].filter((row) => !present.has(row)),
  };
}

/** Whether all that has changed is that there are new entries. The terms of a first snapshot are no change. */
export function onlyGrows(before: QueueSnapshot | null, { terms, entries, left }: Difference): boolean {
  if (left.length > 0 || (before && Object.keys(terms).length > 0)) return false;
  const known = new Set(before?.entries.map(({ row }) => row));
  return entries.every(({ row, locked }) => !locked && !known.has(row));
}

/** Whether a landing of the entry can go on. */
export const isAsItWas = (was: QueueEntry, now: QueueEntry | undefined): boolean =>
  now?.head === was.head && now.locked === was.locked && (now.wanted || !was.wanted);

/**
 * Whether a change may interrupt the queue's present work. This must be true for every change that
 * `QueueRun.whileUnchanged` cancels on. The queue reads any other change at its next pass.
 */
export function mayInterrupt(before: QueueSnapshot, { terms, entries, left }: Difference): boolean {
  const hasMoved = (entry: QueueEntry): boolean =>
    before.entries.some((was) => was.row === entry.row && !isAsItWas(was, entry));
  return ['calledOff', 'held', 'config'].some((key) => key in terms) || left.length > 0 || entries.some(hasMoved);
}
