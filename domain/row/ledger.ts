import type { ByOptionalStep } from '../agents/optional-steps/steps.js';
import type { AgentChoice, AgentEnd, Conversation, Usage } from '../agents/outcome.js';
import type { Report, ReviewerVerdict, RoleName } from '../agents/results.js';
import type { Receipt } from '../base/journal.js';
import { sum } from '../base/numbers.js';
import type { Picture } from '../base/pictures.js';
import type { Denial } from '../config/sandbox/denials.js';
import type { CheckResult } from '../task/evidence.js';
import type { Consent } from './consent.js';
import type { HeardRemark } from './remarks.js';
import type { Channel, DecisionAction } from './signals.js';
import type { Stop } from './stops.js';

/** How a run ended. A run is `interrupted` by a person's `tell` or `take`. */
export type RunEnding = AgentEnd<unknown>['kind'] | 'interrupted';

/** One run of an agent. The run of an optional step has that step's mark. */
export interface Run extends ByOptionalStep<string> {
  /** The name of the run's folder. */
  key: string;
  role: RoleName;
  iteration: number;
  agent: AgentChoice;
  /** The run went to this executor because the first choice was at its limit. */
  fallback: boolean;
  startedAt: number;
  endedAt: number | null;
  end: RunEnding | null;
  usage: Usage | null;
  conversation: Conversation | null;
  /** What the sandbox kept the agent from doing. */
  blocked?: Denial[];
}

export interface Disclosure {
  ref: string;
  row: string;
  source: 'worker' | 'reviewer' | 'coordinator';
  text: string;
  disposition: string;
  /** The refs that repetitions of this text would have had. Stored decisions of earlier releases name those. */
  repeatedAs?: string[];
}

/** The change as a round left it, whether or not it passed its checks. */
export interface RoundChange {
  iteration: number;
  anchor: string;
  head: string;
}

/** Work that an agent noticed and left alone. A follow-up holds nothing up. */
export interface FollowUp {
  ref: string;
  title: string;
  detail: string;
  /** `open`, `filed:<id>` or `dropped:<reason>`. */
  disposition: string;
}

/** An operator's decision, as the spine and the PR quote it. */
export interface Ruling {
  action: DecisionAction;
  iteration: number;
  stop: Stop | null;
  text: string | null;
  by: string | null;
  /** The channel through which the decision came. Release 0.1.0 did not record it. */
  via?: Channel;
  at: number;
}

/** Something that a person has told one of the row's agents, or work that a person did by hand. */
export interface Instruction {
  id: string;
  by: string | null;
  via: Channel | null;
  text: string;
  at: number;
  hearer: RoleName;
  /** Null until the agent has been given the text. Then the commit that the row had delivered by then, or empty. */
  heardOn: string | null;
  /** What became of the instruction. Set once the result is delivered. */
  outcome: string | null;
}

/** A lesson as an agent was given it. `place` is where its code was then. */
export interface GivenLesson {
  text: string;
  place: string | null;
}

/** A sentence in which one row's Worker speaks of another row. */
export interface Mention {
  row: string;
  text: string;
}

/** One verdict, with the outcome of each optional step that followed it. */
export interface Review extends ByOptionalStep<unknown> {
  iteration: number;
  head: string | null;
  changed: string[];
  checks: CheckResult[];
  /** What Wave found when it tested the row's tests. */
  proof?: string[];
  verdict: ReviewerVerdict;
  criteria: string[];
  /** Who or what had corrected the round. Without a correction, the verdict's lessons count for nothing. */
  correctedBy?: string;
}

/** What an answer writes into the row's source, and the step that follows. */
export interface Amendment {
  answer: { question: string; answer: string } | null;
  rewrite: { criterion: number; text: string } | null;
  date: string;
  resumeAt: 'work' | 'review';
}

/** The part of a row's record that only grows: what has happened to the row so far. */
export interface RowLedger {
  startedAt: number | null;
  agent: AgentChoice | null;
  criteriaCount: number;
  runs: Run[];
  reports: { iteration: number; report: Report }[];
  reviews: Review[];
  /** How many Reviewer runs in succession have given no verdict. */
  reviewerFailures: number;
  stopCount: number;
  rulings: Ruling[];
  said: Instruction[];
  consents: Consent[];
  answers: { role: RoleName; question: string; answer: string }[];
  amendments: Amendment[];
  disclosures: Disclosure[];
  followUps: FollowUp[];
  remarks: HeardRemark[];
  /** A plain reply to the row's open question. Only a decision can make it the answer. */
  proposed: { stopId: string; by: string; text: string } | null;
  /** When the row last stopped, and when it last put a new commit on its PR. */
  stoppedAt: number | null;
  pushedAt: number | null;
  roundChanges: RoundChange[];
  /** Why each round after the first began. */
  sentBackFor: { iteration: number; findings: string[] }[];
  /** The keys of the forge's events that the row has acted on. */
  observed: string[];
  autoRevised: number;
  /** The keys of the wave's objections that have sent the row back. */
  objectionsHeard: string[];
  lessonsGiven: GivenLesson[];
  learnt: string[];
  mentions: Mention[];
  /** The pictures of the latest round in which the Worker left any. */
  workerPictures: { iteration: number; pictures: Picture[] } | null;
  receipts: Receipt[];
  notices: string[];
}

export const emptyLedger = (): RowLedger => ({
  startedAt: null,
  agent: null,
  criteriaCount: 0,
  runs: [],
  reports: [],
  reviews: [],
  reviewerFailures: 0,
  stopCount: 0,
  rulings: [],
  said: [],
  consents: [],
  answers: [],
  amendments: [],
  disclosures: [],
  followUps: [],
  remarks: [],
  proposed: null,
  stoppedAt: null,
  pushedAt: null,
  roundChanges: [],
  sentBackFor: [],
  observed: [],
  autoRevised: 0,
  objectionsHeard: [],
  lessonsGiven: [],
  learnt: [],
  mentions: [],
  workerPictures: null,
  receipts: [],
  notices: [],
});

export const costOf = ({ runs }: Pick<RowLedger, 'runs'>): number => sum(runs.map(({ usage }) => usage?.costUsd));

/**
 * Whether an agent or a person has worked on the row. If not, it holds only the commits of the rows that it gathers.
 */
export const hasOwnWork = ({ runs, rulings }: RowLedger): boolean =>
  runs.length > 0 || rulings.some(({ action }) => action === 'take');

/** The run that has started and not ended, if there is one. */
export function openRun({ runs }: Pick<RowLedger, 'runs'>): Run | null {
  const last = runs.at(-1);
  return last?.endedAt === null ? last : null;
}
