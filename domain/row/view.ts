import type { AgentChoice, AgentEnd, Conversation, Usage } from '../agents/outcome.js';
import type { Report, ReviewerVerdict, RoleName } from '../agents/results.js';
import type { Config } from '../config.js';
import type { Receipt } from '../journal.js';
import type { RowSpec } from '../plan/row.js';
import { type DefectTrial, needsDefectTrial } from '../planted-defects/trials.js';
import type { Base, DecisionAction } from '../signals.js';
import type { Landed } from './delivery.js';
import type { Wait } from './entries.js';
import { allPassed, type CheckResult, type Inspection, type PullRequest } from './evidence.js';
import { partPosition } from './parts.js';
import type { Position, Step } from './routing.js';
import type { Stop } from './stops.js';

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

export interface Run {
  /** Names its folder. */
  key: string;
  role: RoleName;
  iteration: number;
  agent: AgentChoice;
  /** It went to this executor because the first choice was at its limit. */
  fallback: boolean;
  /** Set if the Reviewer was given a planted defect. */
  control?: 'pending' | 'caught' | 'missed';
  startedAt: number;
  endedAt: number | null;
  end: AgentEnd<unknown>['kind'] | null;
  usage: Usage | null;
  conversation: Conversation | null;
}

export interface Disclosure {
  ref: string;
  row: string;
  source: 'worker' | 'reviewer' | 'coordinator';
  text: string;
  disposition: string;
}

/** An operator's decision, as the spine and the PR quote it. */
export interface Ruling {
  action: DecisionAction;
  iteration: number;
  stop: Stop | null;
  text: string | null;
  by: string | null;
  at: number;
}

export interface Review {
  iteration: number;
  head: string | null;
  changed: string[];
  checks: CheckResult[];
  verdict: ReviewerVerdict;
  criteria: string[];
  /** Set once a control was due after it. */
  control?: DefectTrial;
}

/** What an answer has yet to write into the row's source, and the step that follows. */
export interface Amendment {
  answer: { question: string; answer: string } | null;
  rewrite: { criterion: number; text: string } | null;
  date: string;
  resumeAt: Step;
}

/** A row, as a fold of its journal. The workflow and every client compute the same one. */
export interface RowView {
  id: string;
  /** Counts the entries that a wave must hear of before it may call itself settled. */
  revision: number;
  state: RowState;
  iteration: number;
  /** The step that runs now or next. At a stop, the one that led to it. */
  step: Step | null;
  stop: Stop | null;
  stopCount: number;
  wait: Wait | null;
  released: boolean;
  /** Set from the moment that it is parked or abandoned, while its worktree is still being put away. */
  ending: { as: 'parked' | 'abandoned'; from: RowState; stop: Stop | null; reason: string | null } | null;
  host: string | null;
  /** A `retry` has asked for another host. */
  moving: boolean;
  /** Its anchor when it was last pushed. */
  pushedAnchor: string | null;
  branch: string | null;
  anchor: string | null;
  /** The rows whose reviewed commits its anchor contains. */
  builtOn: Base[];
  /** An operator's correction, until git has resolved it. */
  wantedAnchor: string | null;
  head: string | null;
  agent: AgentChoice | null;
  /** Executors that a decision chose. */
  executors: Partial<Record<RoleName, string>>;
  criteriaCount: number;
  inspection: Inspection | null;
  checks: CheckResult[] | null;
  reviewerFailures: number;
  approvedHead: string | null;
  pr: PullRequest | null;
  /** Goes up when its PR gets a different change, which outdates the rows built on it. */
  edition: number;
  /** The keys of the forge's events that it has acted on. */
  observed: string[];
  autoRevised: number;
  /** The keys of the closure gates that have sent it back. */
  gatesFailed: string[];
  /** The rebuild under way is followed by a new run of its role. */
  rerunning: boolean;
  /** It was told to land, and does so as soon as it is delivered again. */
  landing: boolean;
  /** A landing has sent it back, or stopped it. */
  sentBack: boolean;
  /** The round under way only adapts it to the default branch. */
  adapting: boolean;
  /** Its branch holds the default branch as it was after its blockers landed. */
  restacked: boolean;
  /** What the host wants before it merges. */
  held: string | null;
  landed: (Landed & { at: number }) | null;
  saved: string | null;
  /** The last one is still to be written while the step is `amend`. */
  amendments: Amendment[];
  /** For the Worker's next brief. */
  findings: string[];
  answers: { role: RoleName; question: string; answer: string }[];
  runs: Run[];
  reports: { iteration: number; report: Report }[];
  reviews: Review[];
  rulings: Ruling[];
  disclosures: Disclosure[];
  receipts: Receipt[];
  notices: string[];
  startedAt: number | null;
  changedAt: number | null;
}

export function plannedRow(id: string): RowView {
  return {
    id,
    revision: 0,
    state: 'planned',
    iteration: 1,
    step: 'work',
    stop: null,
    stopCount: 0,
    wait: null,
    released: false,
    ending: null,
    host: null,
    moving: false,
    pushedAnchor: null,
    branch: null,
    anchor: null,
    builtOn: [],
    wantedAnchor: null,
    head: null,
    agent: null,
    executors: {},
    criteriaCount: 0,
    inspection: null,
    checks: null,
    reviewerFailures: 0,
    approvedHead: null,
    pr: null,
    edition: 0,
    observed: [],
    autoRevised: 0,
    gatesFailed: [],
    rerunning: false,
    landing: false,
    sentBack: false,
    adapting: false,
    restacked: false,
    held: null,
    landed: null,
    saved: null,
    amendments: [],
    findings: [],
    answers: [],
    runs: [],
    reports: [],
    reviews: [],
    rulings: [],
    disclosures: [],
    receipts: [],
    notices: [],
    startedAt: null,
    changedAt: null,
  };
}

export const isDropped = ({ state }: RowView): boolean => state === 'parked' || state === 'abandoned';

export const isDelivered = ({ state, step, stop }: RowView): boolean =>
  step === null && stop === null && (state === 'approved' || state === 'pr-created' || state === 'landed');

/** The step that the row can take without a person. */
export const dueStep = (row: RowView): Step | null => (row.stop || row.ending ? null : row.step);

export const isGated = (row: RowView, spec: RowSpec): boolean =>
  spec.gate !== null && !row.released && row.state === 'planned' && !row.ending;

export const costOf = (row: RowView): number => row.runs.reduce((sum, run) => sum + (run.usage?.costUsd ?? 0), 0);

export const needsAgent = (step: Step | null): boolean => step === 'work' || step === 'review' || step === 'control';

export function positionOf(row: RowView, spec: RowSpec, config?: Config): Position {
  return {
    iteration: row.iteration,
    risk: spec.risk,
    part: spec.part && partPosition(row, spec.part),
    control: config !== undefined && needsDefectTrial(config, spec, row.inspection?.trusted === true),
    reviewerFailures: row.reviewerFailures,
    checked: row.checks !== null && allPassed(row.checks),
    approved: row.head !== null && row.approvedHead === row.head,
    sentBack: row.sentBack,
    autoRevisions: (config?.host.autoRevise ?? 0) - row.autoRevised,
  };
}

/** Starts the next iteration at a step. */
export function nextRound(row: RowView, step: Step, findings: string[]): void {
  Object.assign(row, { state: 're-dispatched', iteration: row.iteration + 1, step, findings, held: null });
}

export const isMovable = ({ wait }: Pick<RowView, 'wait'>): boolean => wait?.on === 'host' && wait.movable === true;
