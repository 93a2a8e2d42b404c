import type { OptionalStepName } from '../agents/optional-steps/steps.js';
import type { AgentChoice, Conversation, Trespass, Usage } from '../agents/outcome.js';
import type { Report, ReviewerVerdict, RoleName } from '../agents/results.js';
import type { Stamped } from '../base/journal.js';
import type { Denial } from '../config/sandbox/denials.js';
import type { CheckResult, Inspection, PullRequest } from '../task/evidence.js';
import type { Consent } from './consent.js';
import type { Base, Landed } from './delivery.js';
import type { ForgeHold } from './forge-events.js';
import type { RunEnding } from './ledger.js';
import type { HeardRemark } from './remarks.js';
import type { Route } from './routes.js';
import type { Decision } from './signals.js';

export type Wait =
  | { on: 'host'; host: string; movable?: boolean }
  | { on: 'limit'; executor: string; until: number }
  | { on: 'outage'; cause: string; until: number }
  | { on: 'ci' };

/** What `tell` does to a row. */
export type Telling =
  | 'answer'
  /** Repeats a step that failed through no fault of the change. The words go to whichever agent follows, if any. */
  | 'retry'
  /** The same, and the row goes to its Worker before it is reviewed. */
  | 'repeat'
  /** Another round for the Worker. */
  | 'rework'
  | 'interrupt'
  /** After the work: the Worker takes it up again once the step has ended, or its Reviewer is interrupted. */
  | 'send-back'
  /** For the next agent's brief. */
  | 'keep';

/** A row's journal, which is the stored format. Stored histories hold these: add to them, and never change what one means. */
export type RowEntry =
  | {
      type: 'dispatched';
      branch: string;
      anchor: string;
      builtOn: Base[];
      host: string;
      agent: AgentChoice;
      criteria: number;
      upstream?: string[];
    }
  | { type: 'placed'; host: string }
  /** The operator has given its host up, and with it whatever was not pushed. */
  | { type: 'moved' }
  | { type: 'run-started'; key: string; role: RoleName; agent: AgentChoice; fallback: boolean }
  | {
      type: 'run-ended';
      end: RunEnding;
      cause: string | null;
      usage: Usage;
      conversation: Conversation | null;
      blocked?: Denial[];
      trespass?: Trespass;
    }
  | { type: 'reported'; report: Report }
  | { type: 'inspected'; inspection: Inspection; anchor: string; upstream?: string[] }
  | { type: 'checked'; checks: CheckResult[]; proof?: string[] }
  | { type: 'reviewed'; verdict: ReviewerVerdict; criteria: string[] }
  | { type: 'optional-step-ended'; step: OptionalStepName; outcome: unknown }
  | { type: 'routed'; route: Route }
  | { type: 'amended' }
  | { type: 'published'; pr: PullRequest; gated?: boolean; draft?: boolean }
  | { type: 'handed-in'; head: string }
  | { type: 'turn-begun'; step: 'land' | 'restack' | 'publish' }
  /** A yes that a release up to 0.2.0 kept only as a flag on the row. */
  | { type: 'consented'; consent: Consent }
  /** A row that it was adapted on cannot land, and it has no earlier commit to return to. */
  | { type: 'shedding'; change: string }
  /** It holds a commit that has left the default branch. */
  | { type: 'tainted' }
  /** It undoes all but its first `keep` adaptations. */
  | { type: 'returning'; keep: number }
  | { type: 'returned' }
  /** It did not land, and nothing is wrong. `held` is what the forge wants first. */
  | ({ type: 'turn-ended'; held: string | null } & Omit<ForgeHold, 'why'>)
  | { type: 'restacked'; anchor: string; head: string }
  | {
      type: 'rebased';
      anchor: string;
      head: string;
      builtOn: Base[];
      conflicts: string[];
      upstream?: string[];
      onRows?: string[];
    }
  /** A row before it has run again. */
  | { type: 'outdated' }
  /** The wave has dropped the objection that stopped it. */
  | { type: 'unblocked' }
  | { type: 'observed'; key: string }
  /** People have written on its PR. `standing` are the ids of all that they have not resolved or deleted. */
  | { type: 'heard'; remarks: HeardRemark[]; standing?: string[] }
  | { type: 'landed'; landed: Landed }
  | { type: 'finished'; saved: string | null }
  /**
   * `telling` is what a `tell` did, and `revises` that it made a revision of an adaptation.
   * So a later rule for that verb cannot change this row.
   */
  | { type: 'decided'; decision: Decision; telling?: Telling; revises?: true }
  | { type: 'refused'; requestId: string | undefined; refusal: string }
  | { type: 'withdrawn'; reason: string }
  | { type: 'retired'; saved: string | null }
  | { type: 'waiting'; wait: Wait | null }
  | { type: 'noticed'; text: string }
  /** Its source now shows this. */
  | { type: 'marked'; shown: string }
  /** A new run of the workflow goes on from the entries so far. */
  | { type: 'carried' };

export type EntryOf<Type> = Stamped<Extract<RowEntry, { type: Type }>>;
