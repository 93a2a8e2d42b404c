import type { OptionalStepName } from '../agents/optional-steps/steps.js';
import type { AgentChoice, AgentRun, Conversation, Trespass, Usage } from '../agents/outcome.js';
import type { Report, ReviewerVerdict, RoleName } from '../agents/results.js';
import type { Stamped } from '../base/journal.js';
import type { Picture } from '../base/pictures.js';
import type { Denial } from '../config/sandbox/denials.js';
import type { CheckResult, Inspection, PullRequest } from '../task/evidence.js';
import type { Consent } from './consent.js';
import type { Base, Landed, NothingToDo } from './delivery.js';
import type { ForgeHold } from './forge-events.js';
import type { GivenLesson, Mention, RunEnding } from './ledger.js';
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
  /** Like `retry`, but the row goes to its Worker before it is reviewed. */
  | 'repeat'
  /** Another round for the Worker. */
  | 'rework'
  | 'interrupt'
  /**
   * For a row that is past its work: the Worker runs again once the present step has ended. A running Reviewer is
   * interrupted.
   */
  | 'send-back'
  /** The words are kept for the next agent's brief. */
  | 'keep';

/** What Wave has found beside a run's result. */
interface RunAsides {
  mentions?: Mention[];
  pictures?: Picture[];
  /** Says which pictures were left out. */
  notices?: string[];
}

export type RowAgentRun<Result> = AgentRun<Result> & RunAsides;

/** The entries of a row's journal. Stored histories hold these, so add to them, and never change what one means. */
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
  /** The operator has given up the row's host, and with it whatever was not pushed. */
  | { type: 'moved' }
  | { type: 'run-started'; key: string; role: RoleName; agent: AgentChoice; fallback: boolean }
  | ({
      type: 'run-ended';
      end: RunEnding;
      cause: string | null;
      usage: Usage;
      conversation: Conversation | null;
      blocked?: Denial[];
      trespass?: Trespass;
    } & RunAsides)
  | { type: 'reported'; report: Report }
  | { type: 'inspected'; inspection: Inspection; anchor: string; upstream?: string[]; claim?: NothingToDo }
  /** A duplicate's original has been found. */
  | ({ type: 'compared' } & Pick<NothingToDo, 'commit' | 'rows' | 'pr'>)
  | { type: 'checked'; checks: CheckResult[]; proof?: string[] }
  | { type: 'reviewed'; verdict: ReviewerVerdict; criteria: string[]; correctedBy?: string }
  | { type: 'recalled'; lessons: GivenLesson[] }
  | { type: 'learnt'; lessons: string[] }
  | { type: 'optional-step-ended'; step: OptionalStepName; outcome: unknown }
  | { type: 'routed'; route: Route }
  | { type: 'amended' }
  | { type: 'published'; pr: PullRequest; gated?: boolean; draft?: boolean }
  | { type: 'handed-in'; head: string }
  /** The row rests with nothing to do. */
  | { type: 'concluded'; head: string }
  /** People's words stand against the PR of a row that has nothing to do. */
  | { type: 'opposed'; why: string }
  /** The row's change adds nothing to the train. */
  | { type: 'emptied'; claim: NothingToDo }
  /** A duplicate's original is no longer what its claim was checked on. */
  | { type: 'original-changed' }
  /** The PR that the row is a duplicate of has been merged. */
  | { type: 'original-merged'; commit: string }
  | { type: 'turn-begun'; step: 'land' | 'restack' | 'publish' }
  /** A yes that a release up to 0.2.0 kept only as a flag on the row. */
  | { type: 'consented'; consent: Consent }
  /** A row that this one was adapted on cannot land, and there is no earlier commit to return to. */
  | { type: 'shedding'; change: string }
  /** The row holds a commit that has been removed from the default branch. */
  | { type: 'tainted' }
  /** The row undoes all but its first `keep` adaptations. */
  | { type: 'returning'; keep: number }
  | { type: 'returned' }
  /**
   * The merge queue has let the row go unmerged, through no fault of the row's. `held` is what the forge wants first.
   */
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
  /** An earlier role has run again, so this row's result is out of date. */
  | { type: 'outdated' }
  /** The wave has dropped the objection that stopped the row. */
  | { type: 'unblocked' }
  | { type: 'observed'; key: string }
  /** People have written on the PR. `standing` lists the ids of all remarks that they have not resolved or deleted. */
  | { type: 'heard'; remarks: HeardRemark[]; standing?: string[] }
  | { type: 'landed'; landed: Landed }
  | { type: 'finished'; saved: string | null }
  /**
   * `telling` is what a `tell` did. `revises` says that the decision turned an adaptation into a revision. Both are
   * stored so that a later change to those rules cannot change this row.
   */
  | { type: 'decided'; decision: Decision; telling?: Telling; revises?: true }
  | { type: 'refused'; requestId: string | undefined; refusal: string }
  | { type: 'withdrawn'; reason: string }
  | { type: 'retired'; saved: string | null }
  | { type: 'waiting'; wait: Wait | null }
  | { type: 'noticed'; text: string }
  /** The row's source has been updated to show this mark. */
  | { type: 'marked'; shown: string }
  /** A new run of the workflow goes on from the entries so far. */
  | { type: 'carried' };

export type EntryOf<Type> = Stamped<Extract<RowEntry, { type: Type }>>;
