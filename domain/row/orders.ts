// What a wave sends to its rows.

import type { Task } from '../task/recipe.js';
import type { Settings } from '../task/settings.js';
import type { Base, Landed, Obstacle } from './delivery.js';
import type { ForgeEvent, ForgeHold } from './forge-events.js';

/**
 * A message between a wave and a row. Both run the same build, so it needs no schema. It names the wave's run,
 * which tells it from anything else that is sent under its signal's name.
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

/** A fault that the wave finds in a row's result. A key stays the same while its fault does. */
export interface WaveObjection {
  reason: string;
  lead: string;
  keys: string[];
  findings: string[];
}

export interface WorkTurn {
  for: 'work';
  bases: Base[];
  /** The commits of the default branch that those hold. */
  upstream: string[];
  /** Those of the rows beneath it that have landed. */
  landed: string[];
  /** A blocker in another repository has landed, so the default branch has moved on since the start. */
  fresh?: boolean;
  hasMail?: boolean;
  /** Its place in the merge order, which spreads rows over hosts. */
  mergeIndex: number;
}

/** What the merge queue asks of a row, or tells it. */
export type QueueTurn =
  /** It is about to be merged, and takes no decision until the queue has done with it. */
  | { for: 'land' }
  | { for: 'landed'; landed: Landed }
  /** It did not land, and nothing is wrong with it. `held` is what the forge wants first. */
  | { for: 'release'; held: ForgeHold | null }
  | { for: 'obstacle'; obstacle: Obstacle }
  | { for: 'restack' }
  /** It holds a commit that has left the default branch. */
  | { for: 'remake' };

/** What a row is given a slot for. */
export type Turn =
  | WorkTurn
  | QueueTurn
  /** A row that it was adapted on cannot land, so it undoes all but its first `keep` adaptations. */
  | { for: 'return'; keep: number }
  /** Its PR must become a draft, or cease to be one. */
  | { for: 'republish' }
  | { for: 'objection'; objection: WaveObjection }
  /** The objection that stopped it no longer holds. */
  | { for: 'unblock' }
  /** A row before it has run again. */
  | { for: 'rerun' }
  | { for: 'blockers'; change: string }
  /** The same, of rows that it can do without. */
  | { for: 'shed'; change: string }
  | { for: 'forge'; event: ForgeEvent };

export interface Grant {
  row: string;
  turn: Turn;
}

/** Each field that is present replaces the row's own. */
export interface RowOrders {
  task?: Task;
  /** `at` is when the configuration was given, so that the later of a `resume` and a `retry` holds. */
  settings?: Settings & { at: number };
  /** A slot. It is void if the row has changed since the update that the wave acted on. */
  grant?: { revision: number; turn: Turn; behindGate: boolean };
  /** With a grant under a budget: the most that the row may have cost by the end of its turn. Zero takes that back. */
  ceilingUsd?: number;
  halted?: boolean;
  limits?: Limits;
  /** Why the row must end its work and park. */
  withdraw?: string;
  close?: true;
}
