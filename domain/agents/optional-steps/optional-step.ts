// An optional step is a further run of an agent that some rows take between the Reviewer's approval and their PR.
// Each is one folder here and one line in steps.ts; the engine names none. When a step is due, the row's host
// prepares a commit, the step's agent is run on that commit, and the step turns the agent's result into an outcome.
// The outcome is journalled. If it casts doubt on the approval, the row stops at `review-unreliable`.

import type { Config } from '../../config/config.js';
import type { Inspection } from '../../task/evidence.js';
import type { RowSpec } from '../../task/plan-row.js';
import type { AgentChoice, Usage } from '../outcome.js';
import type { ReviewerVerdict } from '../results.js';

/** What a step can do with the approved change, on the row's host. None of it touches the row's branch. */
export interface StepTools {
  config: Config;
  changedFiles(): Promise<string[]>;
  /** One file's patch, with no lines of context. */
  patchOf(file: string): Promise<string>;
  /** A copy of the head commit with one file edited. Its parents, author and message are the same. */
  commitCopy(file: string, edit: (text: string) => string): Promise<string>;
  /** Whether the row's checks pass on a commit, or null if it has none. Each try needs a number of its own. */
  passesChecks(commit: string, tryNumber: number): Promise<boolean | null>;
  /** Removes the checkout in which the checks ran. */
  clearChecks(): Promise<void>;
  /** Does the work only once, however often the activity is retried. */
  once<Result extends object>(name: string, work: () => Promise<Result>): Promise<Result>;
}

/** One run of a step's agent. `mark` is "pending" until the run has led to an outcome. */
export interface StepRun {
  agent: AgentChoice;
  usage: Usage | null;
  mark: string;
}

/** An outcome is null where there was nothing to prepare, so that no agent ran. */
export interface OptionalStep<Prepared extends { commit: string } = { commit: string }, Outcome = unknown> {
  /** The role gives the step's agent its executor, its brief and the schema of its result. */
  role: 'reviewer';
  /** For `wave status`, and for the two activities in Temporal's Web UI. */
  labels: { status: string; preparing: string; running: string };
  isDue(config: Config, spec: RowSpec, inspection: Inspection | null): boolean;
  prepare(tools: StepTools): Promise<Prepared | null>;
  outcomeOf(prepared: Prepared, result: ReviewerVerdict): Outcome;
  /** One word for the outcome, which `--json` shows on the agent's run. */
  markOf(outcome: Outcome): string;
  /** Why a person must look before the PR opens, or null if the row may go on. */
  doubtOf(outcome: Outcome): string | null;
  /** A sentence for the PR and the verdict's file. */
  describe(outcome: Outcome | null): string;
  /** The step's table in the spine. */
  summarise(runs: StepRun[]): { title: string; header: string[]; rows: string[][] };
}
