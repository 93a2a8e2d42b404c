import type { CliKeys } from '../config/cli-keys.js';
import type { Denial } from '../config/sandbox/denials.js';

/** An executor, its model, and the settings that the row overrides. A null model leaves the choice to the CLI. */
export interface AgentChoice extends CliKeys {
  executor: string;
  model: string | null;
  profile?: string;
  minutes?: number;
  turns?: number;
  /** Under a budget: what this run may spend. */
  allowanceUsd?: number;
}

/** What one run used, its resumptions included. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Null where nothing gives a price. */
  costUsd: number | null;
  /** The cost leaves out what has no price: a part of the run, or all of it. */
  partial?: true;
}

export type AgentEnd<Result> =
  | { kind: 'result'; result: Result }
  /** The agent crashed, ran out of turns, or gave no valid result. */
  | { kind: 'failed'; cause: string }
  /** The agent was ended because it was silent for too long, or reached its deadline. */
  | { kind: 'stalled'; cause: string }
  /** A rate limit, usage limit or outage. `resetsAt` is in epoch milliseconds. */
  | { kind: 'limited'; cause: string; resetsAt: number | null }
  /** The agent cannot run at all: its login was refused, or its program is missing. */
  | { kind: 'unavailable'; cause: string };

/** The conversation of an earlier run, which a later one can take up. */
export interface Conversation {
  executor: string;
  id: string;
  /** The folder of the run that last used the conversation. */
  runDir: string;
}

export interface Trespass {
  /** Says which of the row's commits is on the default branch, if one is. */
  onDefault: string | null;
  others: string[];
}

export interface AgentRun<Result> {
  end: AgentEnd<Result>;
  usage: Usage;
  conversation: Conversation | null;
  /** Wave ended the run early, through no fault of the agent's. A later run continues the conversation. */
  interrupted?: true;
  /** What the sandbox kept the agent from doing. */
  blocked?: Denial[];
  /** What the agent seems to have done outside its worktree. */
  trespass?: Trespass;
}

/** A custom agent is only told a model's name. Wave does not know whether it uses that model, or any. */
export const knownModel = ({ executor, model }: AgentChoice): string | null => (executor === 'custom' ? null : model);

export const agentName = (choice: AgentChoice): string =>
  knownModel(choice) ? `${choice.executor} (${choice.model})` : choice.executor;
