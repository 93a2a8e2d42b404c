// The words in which a delivered row, its wave and the merge queue speak of its place among the other rows.

import type { CheckResult } from '../task/evidence.js';
import type { ForgeEvent } from './forge-events.js';

/** A reviewed commit that another row builds on. */
export interface Base {
  row: string;
  head: string;
  edition: number;
  /** Where its own change begins. */
  anchor?: string;
  /** The row was only adapted on it, and can be rebuilt without it. */
  dispensable?: true;
}

/** What a delivered row must be adapted to, beside the default branch. */
export interface Fit {
  /** Every unlanded row that it must sit on, in the train's order. */
  on: Base[];
  /** Those that it could do without, since it does not depend on them. */
  optional: string[];
  /** Those that it conflicts or breaks with. */
  against: string[];
  files: string[];
  /** The checks that it broke. */
  checks: string[];
}

/** How a row reached the default branch. */
export interface Landed {
  commit: string;
  /** The default branch holds its change, but not its commits. */
  squashed: boolean;
  /** The row whose PR brought it in, if that was not its own. */
  within?: string;
}

/** What keeps a row from landing. */
export type Obstacle =
  | { kind: 'head-moved'; found: string }
  | { kind: 'conflict'; files: string[]; fit?: Fit }
  | { kind: 'merge-check'; checks: CheckResult[]; fit?: Fit }
  | { kind: 'ci-failed'; excerpt: string }
  | { kind: 'objection'; event: Extract<ForgeEvent, { kind: 'changes-requested' | 'closed' | 'retargeted' }> }
  /** No agent can cure it. */
  | { kind: 'failed'; cause: string };
