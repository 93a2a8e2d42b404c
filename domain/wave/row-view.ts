import type { RoleName } from '../agents/results.js';
import type { PartInspection } from '../plan/duties.js';
import type { Base, Landed } from '../row/delivery.js';
import { adaptedOn } from '../row/delivery-moves.js';
import type { Wait } from '../row/entries.js';
import type { CheckResult, PullRequest } from '../row/evidence.js';
import type { Ledger } from '../row/ledger.js';
import { currentStep } from '../row/moves.js';
import type { Ending, RowRecord, RowState } from '../row/record.js';
import { endingOf, landedOf, stopOf } from '../row/record.js';
import type { StepName } from '../row/routes.js';
import { nextStep } from '../row/steps.js';
import type { Stop } from '../row/stops.js';

/** A step, by the name that programs know. */
export type ShownStep = Exclude<StepName, 'test-reviewer'> | 'control';

/** A row's record laid flat, for those who only read it. The library gives it out, so no field may go. */
export interface RowView extends Omit<Ledger, 'objectionsHeard'> {
  id: string;
  revision: number;
  state: RowState;
  iteration: number;
  /** The step that runs now or next. At a stop, the one that led to it. */
  step: ShownStep | null;
  stop: Stop | null;
  wait: Wait | null;
  released: boolean;
  ending: Ending | null;
  host: string | null;
  moving: boolean;
  /** A person has asked for it, and it has not yet stopped for them. */
  taking: boolean;
  branch: string | null;
  anchor: string | null;
  pushedAnchor: string | null;
  wantedAnchor: string | null;
  builtOn: Base[];
  /** The rows that it was adapted on, and does not depend on. */
  adaptedOn: Base[];
  head: string | null;
  executors: Partial<Record<RoleName, string>>;
  inspection: PartInspection | null;
  checks: CheckResult[] | null;
  approvedHead: string | null;
  pr: PullRequest | null;
  /** The commit that it gave to another row's PR. */
  handedIn: string | null;
  edition: number;
  gatesFailed: string[];
  rerunning: boolean;
  adapting: boolean;
  landing: boolean;
  restacked: boolean;
  held: string | null;
  landed: (Landed & { at: number }) | null;
  saved: string | null;
  findings: string[];
  changedAt: number | null;
}

export function viewOf(row: RowRecord): RowView {
  const {
    phase,
    round,
    checkout,
    delivery,
    landing,
    leavingHost,
    overrides,
    objectionsHeard,
    marked: _,
    adaptations: __,
    ...same
  } = row;
  const step = nextStep(row)?.name ?? currentStep(row);
  const { asked, ...ofLanding } = landing;
  return {
    ...same,
    ...(checkout ?? { branch: null, anchor: null, builtOn: [], head: null, inspection: null, checks: null }),
    ...ofLanding,
    adaptedOn: adaptedOn(row),
    iteration: round.number,
    step: step === 'test-reviewer' ? 'control' : step,
    stop: stopOf(row),
    ending: endingOf(row),
    moving: leavingHost,
    pushedAnchor: delivery?.anchor ?? null,
    wantedAnchor: (phase.is === 'due' && phase.anchor) || null,
    executors: overrides.executors,
    pr: delivery?.pr ?? null,
    handedIn: delivery && !delivery.pr ? delivery.head : null,
    edition: delivery?.edition ?? 0,
    gatesFailed: objectionsHeard,
    rerunning: round.kind === 'rerun',
    adapting: round.kind === 'adaptation',
    landing: asked,
    landed: landedOf(row),
    findings: round.findings,
  };
}

export const isDropped = ({ state }: RowView): boolean => state === 'parked' || state === 'abandoned';

export const isDelivered = ({ state, step, stop }: RowView): boolean =>
  step === null && stop === null && (state === 'approved' || state === 'pr-created' || state === 'landed');

/** The step that the row can take without a person. */
export const dueStep = (row: RowView): ShownStep | null => (row.stop ? null : row.step);

export const runsAgent = (step: ShownStep | null): boolean =>
  step === 'work' || step === 'review' || step === 'control';
