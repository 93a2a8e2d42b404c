// What Wave gives the bridge on stdin, and the events that the bridge prints.

import type { Fault } from '../../../domain/agents/faults.js';
import type { RoleName } from '../../../domain/agents/results.js';
import type { Meter, ModelReply } from '../../../domain/agents/spending.js';

/** Where an agent departs from the protocol. Each pattern is a regular expression's source. */
export interface Quirks {
  /** Matches a message that is the program's own report of an error, after which it ends the turn as if all were well. */
  errorMessage?: string;
  /** Match the titles of tool calls whose `kind` says nothing: those that edit a file, and those that need a person. */
  edits?: string;
  needsPerson?: string;
  /** The answers to requests of the agent's own invention, by method. */
  answers?: Record<string, object>;
}

export interface BridgeJob {
  role: RoleName;
  criteria: string[];
  /** The worktree, and the other folders that the agent may edit. */
  cwd: string;
  extraDirs: string[];
  /** The model to choose through the protocol. Null if there is none, or if the command names it. */
  model: string | null;
  /** The conversation to continue, and the running total that the agent last reported for it. */
  conversation: string | null;
  tally?: Meter;
  /** Null to open a conversation and say nothing, which tries the login. */
  prompt: string | null;
  /** How long the agent may take to open the conversation. */
  patienceSeconds: number;
  quirks: Quirks;
}

export type BridgeEvent =
  | { type: 'session'; id: string; model?: string }
  /** Whole lines of a message, a tool call in one line, and what a call returned. */
  | { type: 'text' | 'call' | 'output'; text: string }
  /** A remark of Wave's own. */
  | { type: 'note'; text: string }
  | { type: 'reply'; reply: ModelReply; tally?: Meter }
  /** The agent has sent something that is not shown, so it has not stalled. */
  | { type: 'pulse' }
  /** The model has ended a turn. */
  | { type: 'turn' }
  | { type: 'end'; answer?: string; fault?: Fault };
