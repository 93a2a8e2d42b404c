// What a wave sends to its rows.

import type { Task } from './row/recipe.js';
import type { Settings } from './signals.js';

/**
 * A message between a wave and a row. Both run the same build, so it needs no schema. It names the wave's run,
 * which tells it from anything else that is sent under its signal's name.
 */
export interface Sealed<Body> {
  run: string;
  body: Body;
}

export function unseal<Body>(payload: unknown, run: string | undefined): Body | undefined {
  const sealed = payload as Partial<Sealed<Body>> | null | undefined;
  return sealed?.run === run ? sealed?.body : undefined;
}

/** For each paused executor, when it may run again, in epoch milliseconds. */
export type Limits = Record<string, number>;

/** Something that has happened to a PR, outside Wave. `key` stays the same, so that each is acted on once. */
export type ForgeEvent = { key: string } & (
  | { kind: 'merged'; commit: string }
  | { kind: 'closed' }
  | { kind: 'ci-failed'; text: string }
  | { kind: 'changes-requested'; text: string; trusted: boolean }
);

/** A reviewed commit that another row builds on. */
export interface Base {
  row: string;
  head: string;
  edition: number;
}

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
  /** A blocker in another repository has landed, so the default branch has moved on since the start. */
  fresh?: boolean;
  hasMail?: boolean;
  /** Its place in the merge order, which spreads rows over hosts. */
  seat: number;
}

/** What a row is given a slot for. */
export type Turn =
  | WorkTurn
  /** `checks` are those of the rows that landed before it. */
  | { for: 'land'; checks: string[] }
  | { for: 'restack' }
  | { for: 'objection'; objection: WaveObjection }
  /** The objection that stopped it no longer holds. */
  | { for: 'unblock' }
  /** A row before it has run again. */
  | { for: 'rerun' }
  | { for: 'blockers'; change: string }
  | { for: 'forge'; event: ForgeEvent };

export interface Grant {
  row: string;
  turn: Turn;
}

/** Each field that is present replaces the row's own. */
export interface Orders {
  task?: Task;
  /** `at` is when the configuration was given, so that the later of a `resume` and a `retry` holds. */
  settings?: Settings & { at: number };
  /** A slot. It is void if the row has changed since the update that the wave acted on. */
  grant?: { revision: number; turn: Turn };
  halted?: boolean;
  limits?: Limits;
  /** Why the row must end its work and park. */
  withdraw?: string;
  close?: true;
}
