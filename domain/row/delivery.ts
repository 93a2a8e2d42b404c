// How a delivered row stands to the others: what it is built on, what it must be adapted to, and how it landed.

import type { CheckResult, PullRequest } from '../task/evidence.js';
import type { ForgeEvent } from './forge-events.js';

/** A reviewed commit that another row builds on. */
export interface Base {
  row: string;
  head: string;
  edition: number;
  /** The commit at which that row's own change begins. */
  anchor?: string;
  /** The row above was only adapted on this one, and can be rebuilt without it. */
  dispensable?: true;
}

/** What a delivered row must be adapted to, beside the default branch. */
export interface Fit {
  /** Every unlanded row that the adapted row must sit on, in the train's order. */
  on: Base[];
  /** The rows among `on` that the adapted row does not depend on. */
  optional: string[];
  /** The rows that the adapted row conflicts with, or fails checks with. */
  against: string[];
  files: string[];
  /** The commands of the checks that failed. */
  checks: string[];
}

/** Why a row needs no change. */
export interface NothingToDo {
  kind: 'already-done' | 'duplicate';
  evidence: string;
  /** For a duplicate: its original, as the Worker named it. */
  of?: string;
  /** The commit on which the claim is checked. Null until a duplicate's original has been found. */
  commit: string | null;
  /** The rows that do the task, as they were when the claim was checked. */
  rows: Base[];
  /** The PR that does the task, if no row does. */
  pr?: PullRequest & { isMerged?: true };
  /** The row has a reviewed change of its own, which added nothing to the train. */
  byTrain?: true;
  /** What people had written against the row's own PR when Wave closed it. */
  opposition?: string;
}

/** How a row reached the default branch. */
export interface Landed {
  commit: string;
  /** The default branch holds the row's change, but not its commits. */
  squashed: boolean;
  /** The other row whose PR brought this one in, if it did not land by its own PR. */
  within?: string;
}

/** A numbered file of the row, such as a migration, whose number another file has. */
export interface TakenNumber {
  folder: string;
  text: string;
}

/** What keeps a row from landing. */
export type Obstacle =
  | { kind: 'head-moved'; found: string }
  | { kind: 'conflict'; files: string[]; numbers?: TakenNumber[]; fit?: Fit }
  | { kind: 'merge-check'; checks: CheckResult[]; fit?: Fit }
  | { kind: 'ci-failed'; excerpt: string }
  | { kind: 'objection'; event: Extract<ForgeEvent, { kind: 'changes-requested' | 'closed' | 'retargeted' }> }
  /** A failure that no agent can cure. */
  | { kind: 'failed'; cause: string };
