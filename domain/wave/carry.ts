// A workflow is carried over by replacing its run with a new one of the same id, which goes on from its journal.

import type { Stamped } from '../base/journal.js';

export type CarryReason = 'upgrade' | 'long-history' | 'terminated';

/** The whole input of a run that replaces another. */
export interface Carried {
  carriedFrom: string;
  why: CarryReason;
  /** The host that keeps a copy of the earlier run, in case the server has erased it. */
  home: string;
}

export const isCarriedRun = (input: unknown): input is Carried =>
  typeof (input as Carried | null)?.carriedFrom === 'string';

export interface Signal {
  name: string;
  payload: unknown;
}

/** Names that stand, among the signals, for Temporal's own cancellation and for a termination from outside Wave. */
export const CANCELLED = '@cancelled';
export const TERMINATED = '@terminated';

/** Stands for a signal or a cancellation that someone sent to the embedded server without its key. */
export const FOREIGN_SIGNAL = '@foreign';
/** Stands for the reason of a termination without that key. The run is carried over. */
export const INTERRUPTED = 'Not the work of the owner of this service';

/** All that a new run needs of the earlier ones, in the present format. */
export interface Past<Input, Entry> {
  input: Input;
  entries: Stamped<Entry>[];
  /** The signals that no earlier run has handled. */
  unhandled: Signal[];
  createdAt: number;
}

/** A piece of a Past as JSON, which may be too large for one payload. */
export interface PastPage {
  text: string;
  more: boolean;
}

export interface HistorySize {
  events: number;
  bytes: number;
}

/**
 * Whether a run should be replaced by a new one. The server suggests that by size alone, but a run whose history was
 * large from the start would gain little, and a wave of many rows takes long to start them all again.
 */
export function hasOutgrown(began: HistorySize, now: HistorySize): boolean {
  return now.events - began.events > Math.min(6000, 6 * began.events) || now.bytes - began.bytes > 4_000_000;
}
