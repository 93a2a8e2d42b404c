import type { RoleName } from '../agents/results.js';
import type { Config } from '../config/config.js';
import type { CheckResult, Inspection, PullRequest } from '../task/evidence.js';
import type { RowSpec } from '../task/plan-row.js';
import { isApiApproved } from './consent.js';
import type { Base, Fit, Landed } from './delivery.js';
import type { Wait } from './entries.js';
import type { ForgeHold } from './forge-events.js';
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

/** It has a step to take, and needs no person for it. */
export interface Due {
  is: 'due';
  step: StepName;
  /** For `work`: its branch and agent are chosen. */
  dispatched?: true;
  /** For `inspect`: an operator's correction of the anchor. */
  anchor?: string;
  /** For `rebuild`: only its ancestry must change, so it needs no new review unless it conflicts. */
  remake?: true;
  /** The step's agent has ended, and only the routing is left. */
  result?: StepResult;
}

/** Where a row is. It is always in exactly one of these. */
export type Phase =
  | Due
  /** It waits for a person. `step` led to the stop, and is null for a row that was delivered. */
  | { is: 'stopped'; stop: Stop; step: StepName | null }
  | { is: 'delivered' }
  | { is: 'landed'; landed: Landed & { at: number }; clearedAway: boolean }
  /** It is parked or abandoned, and its work is still to be saved. */
  | { is: 'ending'; ending: Ending }
  | { is: 'dropped'; ending: Ending };

/** One go at the task. The first is number 1. */
export interface Round {
  number: number;
  /** An `adaptation` only fits a reviewed change to other work. A `rerun` repeats the row on newer blockers. */
  kind: 'change' | 'adaptation' | 'rerun';
  /** For the Worker's brief. */
  findings: string[];
  /** The folders of the checks that sent it back. */
  failedRuns?: string[];
  fit?: Fit;
  /** For an adaptation: a person has had a say in it, so it is kept, and needs a new yes to land. */
  isRevision?: true;
  /** For an adaptation: it sheds the commits of another row, which outdates the rows built on it. */
  isShedding?: true;
  /** For a return: how many of its adaptations stay. */
  keep?: number;
}

/** The row's branch, and what Wave has seen on it. */
export interface Checkout {
  branch: string;
  anchor: string;
  /** The rows whose reviewed commits its anchor contains. */
  builtOn: Base[];
  /** Null until it has a change. */
  head: string | null;
  inspection: Inspection | null;
  /** Null until they have run on this head. */
  checks: CheckResult[] | null;
  /** What Wave found when it tested the row's tests, after those checks. */
  proof?: string[];
  /** Commits of the default branch that it has taken in since the wave began. */
  upstream: string[];
}

/** An adaptation on rows that it does not depend on. It is undone if one of them cannot land. */
interface Adaptation {
  on: Base[];
  before: { checkout: Checkout; restacked: boolean };
}

/** What the row last gave to others. */
export interface Delivery {
  /** Null for a commit that was handed in. */
  pr: PullRequest | null;
  anchor: string;
  head: string;
  /** Goes up when it delivers a different change, which outdates the rows built on it. */
  edition: number;
  /** When it first gave this commit, which is its place in the train. */
  at: number;
  /** It lands only once a person has approved this commit. */
  gated: boolean;
  draft: boolean;
}

/** A reviewed change, for as long as only Wave moves it. */
export interface Offer {
  since: number;
  /** Each reviewed commit that has held it. The present one is last. */
  commits: string[];
}

export interface Landing {
  /** Rounds that a clash in the merge queue or a force-push has caused. They leave the re-dispatch unused. */
  freeRounds: number;
  remakes: number;
  /** Its branch holds the default branch as it was after its blockers landed. */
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
  landing: Landing;
  adaptations: Adaptation[];
  host: string | null;
  /** What its step is held up by. */
  wait: Wait | null;
  /** A `retry` has given its silent host up. */
  leavingHost: boolean;
  /** It was told something since its last Worker began. */
  unheard: boolean;
  /** A person has asked for it, and it stops for them as soon as it can. */
  taking: boolean;
  /** Its hold is lifted. */
  released: boolean;
  offer: Offer | null;
  /** For each commit that a restack or a remake has made, the reviewed one whose change it holds. */
  sameAs: Record<string, string>;
  /** Says how a commit of its own got onto the default branch unasked, until a person has looked. */
  onDefault: string | null;
  /** What a `retry` or `re-review` has replaced of the wave's settings. */
  overrides: {
    executors: Partial<Record<RoleName, string>>;
    checks?: string[];
    config?: { value: Config; at: number };
  };
  /** The ref that holds the edits that it had not committed when it ended. */
  saved: string | null;
  /** What its source was last made to show. */
  marked: string | null;
  changedAt: number | null;
}

export function plannedRow(id: string): RowRecord {
  return {
    ...emptyLedger(),
    id,
    revision: 0,
    phase: { is: 'due', step: 'work' },
    state: 'planned',
    round: { number: 1, kind: 'change', findings: [] },
    checkout: null,
    delivery: null,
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
  };
}

export const stopOf = ({ phase }: RowRecord): Stop | null => (phase.is === 'stopped' ? phase.stop : null);

export const endingOf = ({ phase }: RowRecord): Ending | null => ('ending' in phase ? phase.ending : null);

export const landedOf = ({ phase }: RowRecord): (Landed & { at: number }) | null =>
  phase.is === 'landed' ? phase.landed : null;

/** Its work is with others, and it has no step to take. */
export const isAtRest = ({ phase }: RowRecord): boolean =>
  phase.is === 'delivered' || (phase.is === 'landed' && phase.clearedAway);

/** What the row was before the adaptations that it is undoing. */
export const returnsTo = ({ adaptations, round }: RowRecord): Adaptation['before'] | undefined =>
  round.keep === undefined ? undefined : adaptations[round.keep]?.before;

export const isGated = (row: RowRecord): boolean =>
  row.delivery?.gated === true && !isApiApproved(row, row.delivery.head);

/** Its PR is open and others build on it. Only its landing waits for a person. */
export const waitsAtGate = ({ phase }: RowRecord): boolean =>
  phase.is === 'stopped' && phase.step === null && phase.stop.reason === 'public-api-approval-required';

/** It is delivered, and the merge queue is landing it or has asked for a restack. */
export const isMerging = ({ phase }: RowRecord): boolean =>
  phase.is === 'due' && (phase.step === 'land' || phase.step === 'restack');

export const isOnHold = (row: Pick<RowRecord, 'released' | 'state'>, spec: RowSpec): boolean =>
  spec.gate !== null && !row.released && row.state === 'planned';

export const isMovable = ({ wait }: Pick<RowRecord, 'wait'>): boolean => wait?.on === 'host' && wait.movable === true;

export const isDropped = ({ phase }: RowRecord): boolean => phase.is === 'dropped';
