// The shape of a row's record, and the plain questions that can be asked of one. transition.ts computes it.

import type { RoleName } from '../agents/results.js';
import type { Config } from '../config/config.js';
import type { CheckResult, Inspection, PullRequest } from '../task/evidence.js';
import type { RowSpec } from '../task/plan-row.js';
import { isApiApproved } from './consent.js';
import type { Base, Fit, Landed, NothingToDo } from './delivery.js';
import type { Wait } from './entries.js';
import type { ForgeHold } from './forge-events.js';
import type { Review } from './ledger.js';
import { emptyLedger, type RowLedger } from './ledger.js';
import type { StepName, StepResult } from './routes.js';
import type { Stop } from './stops.js';

/** The names by which people and programs know how far a row has come. */
export type RowState =
  | 'planned'
  | 'dispatched'
  | 'report-in'
  | 'reviewing'
  | 'verdict-in'
  | 're-dispatched'
  | 'approved'
  | 'pr-created'
  | 'landed'
  | 'failed'
  | 'parked'
  | 'abandoned';

export interface Ending {
  as: 'parked' | 'abandoned';
  from: RowState;
  stop: Stop | null;
  reason: string | null;
}

/** The phase of a row that has a step to take, and needs no person for it. */
export interface Due {
  is: 'due';
  step: StepName;
  /** For `work`: the round's branch and agent have been chosen. */
  dispatched?: true;
  /** For `inspect`: an operator's correction of the anchor. */
  anchor?: string;
  /** For `rebuild`: only the commit's ancestry must change, so no new review is needed unless there is a conflict. */
  remake?: true;
  /** The step's agent has ended, and only the routing is left. */
  result?: StepResult;
}

/** Where a row is in its life. This drives the engine; `RowState` is only the name that is shown. */
export type Phase =
  | Due
  /** The row waits for a person. `step` led to the stop, and is null for a row that was delivered. */
  | { is: 'stopped'; stop: Stop; step: StepName | null }
  | { is: 'delivered' }
  | { is: 'landed'; landed: Landed & { at: number }; clearedAway: boolean }
  /** The row is parked or abandoned, and its work is still to be saved. */
  | { is: 'ending'; ending: Ending }
  | { is: 'dropped'; ending: Ending };

/** One go at the task. The first is number 1. */
export interface Round {
  number: number;
  /** An `adaptation` only fits a reviewed change to other work. A `rerun` repeats the row on newer blockers. */
  kind: 'change' | 'adaptation' | 'rerun';
  /** What the Worker's brief asks it to mend. */
  findings: string[];
  /** The run folders of the failed checks that sent the row back. */
  failedRuns?: string[];
  fit?: Fit;
  /** For an adaptation: a person has had a say in it, so it is never undone, and the row needs a new yes to land. */
  isRevision?: true;
  /** For an adaptation: the round removes the commits of another row, which outdates the rows built on this one. */
  isShedding?: true;
  /** For a return: how many of the row's adaptations stay. */
  keep?: number;
}

/** The row's branch, and what Wave has seen on it. */
export interface Checkout {
  branch: string;
  anchor: string;
  /** The rows whose reviewed commits the anchor contains. */
  builtOn: Base[];
  /** Null until the row has a change. */
  head: string | null;
  inspection: Inspection | null;
  /** Null until the checks have run on this head. */
  checks: CheckResult[] | null;
  /** What Wave found when it tested the row's tests, after those checks. */
  proof?: string[];
  /** The commits of the default branch that the row has taken in since the wave began. */
  upstream: string[];
}

/** An adaptation on rows that this row does not depend on. It is undone if one of those rows cannot land. */
interface Adaptation {
  on: Base[];
  before: { checkout: Checkout; restacked: boolean };
}

/** The commit that the row last published as a PR, or handed in. */
export interface Delivery {
  /** Null for a commit that was handed in, and for a row with nothing to do. */
  pr: PullRequest | null;
  anchor: string;
  head: string;
  /** Goes up when the row delivers a different change, which outdates the rows built on it. */
  edition: number;
  /** When the row first delivered this change. That time is its place in the train. */
  at: number;
  /** The row lands only once a person has approved this commit. */
  gated: boolean;
  draft: boolean;
}

/** A reviewed change, for as long as only Wave moves it. */
export interface Offer {
  since: number;
  /** Each reviewed commit that has held the change. The present one is last. */
  commits: string[];
}

export interface Landing {
  /** How many rounds were caused by other work, such as a clash in the merge queue. Those leave the re-dispatch unused. */
  freeRounds: number;
  remakes: number;
  /** The branch holds the default branch as it was after the row's blockers landed. */
  restacked: boolean;
  held: ForgeHold | null;
}

/** All that is known of a row: the fold of its journal. The workflow and every client compute the same one. */
export interface RowRecord extends RowLedger {
  id: string;
  /** Counts the entries that a wave must hear of before it may call itself settled. */
  revision: number;
  phase: Phase;
  state: RowState;
  round: Round;
  checkout: Checkout | null;
  delivery: Delivery | null;
  /** Why the row needs no change, from the moment that this is claimed. */
  claim: NothingToDo | null;
  /** The PR that Wave closed when the row turned out to need no change. A later change opens it again. */
  closedPr: PullRequest | null;
  landing: Landing;
  adaptations: Adaptation[];
  host: string | null;
  /** What the row's step is held up by. */
  wait: Wait | null;
  /** A `retry` has given up the row's silent host. */
  leavingHost: boolean;
  /** The row was told something since its last Worker began. */
  unheard: boolean;
  /** A person has asked to take the row over, and it stops for them as soon as it can. */
  taking: boolean;
  /** A person has lifted the hold that the row's plan put on it. */
  released: boolean;
  offer: Offer | null;
  /** For each commit that a restack or a remake has made, the reviewed one whose change it holds. */
  sameAs: Record<string, string>;
  /** Says how one of the row's commits got onto the default branch unasked. Null again once a person has looked. */
  onDefault: string | null;
  /** What a `retry` or `re-review` has replaced of the wave's settings. */
  overrides: {
    executors: Partial<Record<RoleName, string>>;
    checks?: string[];
    config?: { value: Config; at: number };
  };
  /** The ref that keeps the edits that were uncommitted when the row ended. */
  saved: string | null;
  /** The mark that the row's source was last made to show. */
  marked: string | null;
  changedAt: number | null;
}

export function plannedRow(id: string): RowRecord {
  return {
    id,
    revision: 0,
    phase: { is: 'due', step: 'work' },
    state: 'planned',
    round: { number: 1, kind: 'change', findings: [] },
    checkout: null,
    delivery: null,
    claim: null,
    closedPr: null,
    landing: { freeRounds: 0, remakes: 0, restacked: false, held: null },
    adaptations: [],
    host: null,
    wait: null,
    leavingHost: false,
    released: false,
    offer: null,
    sameAs: {},
    unheard: false,
    taking: false,
    onDefault: null,
    overrides: { executors: {} },
    saved: null,
    marked: null,
    changedAt: null,
    // Last, since V8 is slow at copying an object that began as a copy and then grew.
    ...emptyLedger(),
  };
}

export const stopOf = ({ phase }: RowRecord): Stop | null => (phase.is === 'stopped' ? phase.stop : null);

export const endingOf = ({ phase }: RowRecord): Ending | null => ('ending' in phase ? phase.ending : null);

export const landedOf = ({ phase }: RowRecord): (Landed & { at: number }) | null =>
  phase.is === 'landed' ? phase.landed : null;

/** Whether the row is delivered, or landed and cleared away, and so has no step to take. */
export const isAtRest = ({ phase }: RowRecord): boolean =>
  phase.is === 'delivered' || (phase.is === 'landed' && phase.clearedAway);

/** What the row was before the adaptations that it is undoing. */
export const returnsTo = ({ adaptations, round }: RowRecord): Adaptation['before'] | undefined =>
  round.keep === undefined ? undefined : adaptations[round.keep]?.before;

export const isGated = (row: RowRecord): boolean =>
  row.delivery?.gated === true && !isApiApproved(row, row.delivery.head);

/** Whether the row waits only for approval to land. Its PR is open meanwhile, and other rows build on it. */
export const waitsAtGate = ({ phase }: RowRecord): boolean =>
  phase.is === 'stopped' && phase.step === null && phase.stop.reason === 'public-api-approval-required';

/** Whether the merge queue is landing the row, or has asked it to restack. */
export const isMerging = ({ phase }: RowRecord): boolean =>
  phase.is === 'due' && (phase.step === 'land' || phase.step === 'restack');

export const isOnHold = (row: Pick<RowRecord, 'released' | 'state'>, spec: RowSpec): boolean =>
  spec.gate !== null && !row.released && row.state === 'planned';

export const isMovable = ({ wait }: Pick<RowRecord, 'wait'>): boolean => wait?.on === 'host' && wait.movable === true;

export const isDropped = ({ phase }: RowRecord): boolean => phase.is === 'dropped';

/** The verdict on the row's present commit, or else the last. A row that undid an adaptation is at an earlier one. */
export const currentReview = ({ reviews, checkout }: RowRecord): Review | undefined =>
  reviews.findLast(({ head }) => head === checkout?.head) ?? reviews.at(-1);
