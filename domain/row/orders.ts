// What a wave sends to its rows.

import type { Task } from '../task/recipe.js';
import type { Settings } from '../task/settings.js';
import type { Base, Landed, Obstacle } from './delivery.js';
import type { ForgeEvent, ForgeHold } from './forge-events.js';
import type { Mention } from './ledger.js';

/**
 * A message between workflows of one wave. Both ends run the same build, so the body needs no schema. `run` names the
 * wave's run, which tells the message from anything else that is sent under the same signal name.
 */
export interface FromRun<Body> {
  run: string;
  body: Body;
}

export function bodyFrom<Body>(payload: unknown, run: string | undefined): Body | undefined {
  const message = payload as Partial<FromRun<Body>> | null | undefined;
  return message?.run === run ? message?.body : undefined;
}

/** For each paused executor, when it may run again, in epoch milliseconds. */
export type Limits = Record<string, number>;

/** A fault that the wave finds in a row's result. Each key stays the same for as long as its fault does. */
export interface WaveObjection {
  reason: string;
  lead: string;
  keys: string[];
  findings: string[];
  /** The round that follows does not use up the row's re-dispatch. */
  isFree?: true;
}

/** The row that a duplicate names, with the commits that hold its work; or why that row cannot be its original. */
export type OriginalRow = { row: Base; bases: Base[]; fresh: boolean } | { objection: WaveObjection };

export interface WorkTurn {
  for: 'work';
  bases: Base[];
  /** The commits of the default branch that `bases` hold. */
  upstream: string[];
  /** The rows beneath this one that have landed. */
  landed: string[];
  /** The default branch may have gained a blocker's work since the start. */
  fresh?: boolean;
  /** For a row that claims to be a duplicate, unless it names no row. */
  original?: OriginalRow;
  hasMail?: boolean;
  /** What other rows' Workers have said of this row. `row` is the one that said it. */
  mentions?: Mention[];
  /** The row's index in the merge order, by which rows are spread over hosts. */
  mergeIndex: number;
}

/** What the merge queue asks of a row, or tells it. */
export type QueueTurn =
  /** The row is about to be merged, and takes no decision until the queue has done with it. */
  | { for: 'land' }
  | { for: 'landed'; landed: Landed }
  /** The queue lets the row go unmerged, through no fault of the row's. `held` is what the forge wants first. */
  | { for: 'release'; held: ForgeHold | null }
  | { for: 'obstacle'; obstacle: Obstacle }
  | { for: 'restack' }
  /** The row's change adds nothing to these rows or, with none, to the default branch. */
  | { for: 'empty'; rows: Base[] }
  /** The row holds a commit that has been removed from the default branch. */
  | { for: 'remake' };

/** What a row is given a slot for. */
export type Turn =
  | WorkTurn
  | QueueTurn
  /** A row that this one was adapted on cannot land, so this one undoes all but its first `keep` adaptations. */
  | { for: 'return'; keep: number }
  /** The row's PR must become a draft, or cease to be one. */
  | { for: 'republish' }
  | { for: 'original-changed' }
  | { for: 'objection'; objection: WaveObjection }
  /** The objection that stopped the row no longer holds. */
  | { for: 'unblock' }
  /** An earlier role has run again, so the row must too. */
  | { for: 'rerun' }
  | { for: 'blockers'; change: string }
  /** Like `blockers`, but the rows that have changed are ones that this row can do without. */
  | { for: 'shed'; change: string }
  | { for: 'forge'; event: ForgeEvent };

export interface Grant {
  row: string;
  turn: Turn;
}

/** What a wave tells one row. Each field that is present replaces the row's own. */
export interface RowOrders {
  task?: Task;
  /** `at` is when the configuration was given, so that the later of a `resume` and a `retry` holds. */
  settings?: Settings & { at: number };
  /** A slot for one turn. The grant is void if the row has changed since the update that the wave acted on. */
  grant?: { revision: number; turn: Turn; behindGate: boolean };
  /** With a grant under a budget: the most that the row may have cost by the end of its turn. Zero takes that back. */
  ceilingUsd?: number;
  halted?: boolean;
  limits?: Limits;
  /** Why the row must end its work and park. */
  withdraw?: string;
  close?: true;
}
