// An executor is the program that plays an agent: an agent CLI, the user's own program, or the placeholder. It turns a
// launch into a command line, and the program's output into a result and a cost. Everything else, such as durability,
// the sandbox, restarts and budgets, is shared and lives one folder up.
//
// To add one, give it a folder here and a line in index.ts. In a CLI's folder, cli.ts has the command and the events,
// usage.ts reads the tokens from its session files, and home.ts fills its home in the sandbox. An agent that speaks the
// Agent Client Protocol needs only a file in acp/.

import type { Fault } from '../../../domain/agents/faults.js';
import type { RoleName } from '../../../domain/agents/results.js';
import type { Access } from '../../../domain/agents/roles.js';
import type { Meter, ModelReply } from '../../../domain/agents/spending.js';
import type { Config } from '../../../domain/config/config.js';
import { AGENT_CLIS, type CliId } from '../../../domain/config/descriptors/clis.js';
import type { HomeSources, SandboxHome } from './sandbox-home.js';

/** One start of an agent's program. */
export interface AgentLaunch {
  config: Config;
  model: string | null;
  role: RoleName;
  access: Access;
  criteria: string[];
  /** The run's folder, and the user's checkout. */
  dir: string;
  root: string;
  cwd: string;
  extraDirs: string[];
  schema: object;
  schemaFile: string;
  turns: number | undefined;
  /** What the CLI may spend by its own count, if it can keep to a limit. */
  capUsd?: number;
  /** The id of the conversation to continue. */
  conversation: string | null;
  /** The running total that the agent last reported for it. */
  tally?: Meter;
  prompt: string;
}

/** What one start's output shows. The output may have been cut off anywhere. */
export interface ParsedOutput {
  /** The model's replies, with those to sub-agents. */
  replies: ModelReply[];
  /** The model that the CLI used, if the output names it. */
  model?: string;
  /** The CLI's own count of this start, and of the conversation so far. Both outrank `replies`. */
  own?: Meter;
  total?: Meter;
  /** The agent's running total, where `replies` are the steps by which it grew. */
  tally?: Meter;
  /** Whether the CLI stopped itself at `capUsd`. */
  capped?: boolean;
  conversation: string | null;
  /** The model answered at least once. */
  progressed: boolean;
  /** The agent's final answer, unchecked. Undefined if there was none. */
  answer: unknown;
  /** Why the answer was not read, if it was too large. */
  oversize?: string;
  /** The error that the CLI ended on, or was still retrying. */
  fault: Fault | null;
}

export interface Invocation {
  command: string[];
  /** A program of Wave's that runs `command`, which it gets as its last arguments. It is told before it is ended. */
  via?: string[];
  stdin: string;
  env?: Record<string, string>;
  /** JSON files that the program reads, by their paths in the run's folder. */
  files?: Record<string, object>;
}

export interface Executor {
  /** The program, and what to do if it is missing. */
  program(config: Config): string | undefined;
  remedy: string;
  /** Throws if the executor's settings name a file that cannot be used. */
  check?(config: Config, root: string): void;
  invoke(launch: AgentLaunch): Invocation;
  /** The result's schema as the program needs it, if that differs from Wave's own. */
  adaptSchema?(schema: object): unknown;
  /** For a CLI: what its home holds in the sandbox. Any other program gets no home. */
  home?(sources: HomeSources): SandboxHome;
  /** For a CLI that prints events. Any other program writes its result to WAVE_RESULT, and cannot resume. */
  stream?: EventStream;
}

/** Where to look for what a start has saved. */
export interface SessionSearch {
  /** Where the CLI keeps its conversations. */
  home: string;
  /** No file outside this folder is read, whatever links an agent has made. */
  boundary: string;
  /** The start's time span, in epoch milliseconds. A conversation's files also hold its other starts. */
  from: number;
  to: number;
}

export interface EventStream {
  read(lines: string[], search?: SessionSearch): ParsedOutput;
  /** Words one event for a person. */
  describe(line: string): string[];
  /** Whether the latest lines show the CLI retrying a refused login. */
  isRefused?(lines: string[]): boolean;
  /** What the CLI prints when another copy of it gets in the way of its start. */
  clash?: RegExp;
  /** The model that the CLI takes when Wave names none, if that can be told before it runs. */
  usualModel?(config: Config, home: string): string | undefined;
  /** The key of a user's setting with which Wave could not follow the CLI's spending, or not end it. */
  unmeteredKey?(config: Config): string | undefined;
}

/** How an agent's CLI is found, as its descriptor says. */
export function installedCli(cli: CliId): { program(config: Config): string; remedy: string } {
  const { program, install } = AGENT_CLIS[cli];
  return {
    program: (config) => config.executors[cli]?.command ?? program,
    remedy: `Install it with \`${install}\`, or set executors.${cli}.command.`,
  };
}

/** The JSON events among some lines of output. */
export function parseEvents<Event>(lines: string[]): Event[] {
  return lines.flatMap((line) => {
    try {
      return line.startsWith('{') ? [JSON.parse(line) as Event] : [];
    } catch {
      return [];
    }
  });
}

/** `[flag, value]`, or nothing where there is no value. */
export function option(flag: string, value: string | number | null | undefined): string[] {
  return value === null || value === undefined ? [] : [flag, String(value)];
}

/** The flag before each value. */
export function options(flag: string, values: readonly string[] = []): string[] {
  return values.flatMap((value) => [flag, value]);
}
