import type { Fault } from '../../../domain/agents/faults.js';
import type { Access } from '../../../domain/agents/roles.js';
import type { Meter, ModelReply } from '../../../domain/agents/spending.js';
import type { Config } from '../../../domain/config/config.js';
import { AGENT_CLIS, type CliId } from '../../../domain/config/descriptors/clis.js';
import type { HomeSources, SandboxHome } from './sandbox-home.js';

/** One start of an agent's program. */
export interface AgentLaunch {
  config: Config;
  model: string | null;
  access: Access;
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
  prompt: string;
}

/** What one start's output shows. It may have been cut off anywhere. */
export interface ParsedOutput {
  /** Its sub-agents' too. */
  replies: ModelReply[];
  /** The model that it used, if it says. */
  model?: string;
  /** Its own count of this start, and of the conversation so far. They outrank `replies`. */
  own?: Meter;
  total?: Meter;
  /** It ended itself at `capUsd`. */
  capped?: boolean;
  conversation: string | null;
  /** The model answered at least once. */
  progressed: boolean;
  /** Its final answer, unchecked. Undefined if it gave none. */
  answer: unknown;
  /** Why its answer was not read, if it was too large. */
  oversize?: string;
  /** The error that it ended on, or was still retrying. */
  fault: Fault | null;
}

export interface Invocation {
  command: string[];
  stdin: string;
  env?: Record<string, string>;
  /** JSON files that the program reads, by their paths in the run's folder. */
  files?: Record<string, object>;
}

export interface Executor {
  /** The program, and what to do if it is missing. */
  program(config: Config): string | undefined;
  remedy: string;
  /** Throws if its settings name a file that it cannot use. */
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
  /** No file outside it is read, whatever links an agent has made. */
  boundary: string;
  /** In epoch milliseconds. A conversation's files also hold its other starts. */
  from: number;
  to: number;
}

export interface EventStream {
  read(lines: string[], search?: SessionSearch): ParsedOutput;
  /** One event for a person. */
  describe(line: string): string[];
  /** Whether the latest lines show it retrying a refused login. */
  isRefused?(lines: string[]): boolean;
  /** What it prints when another copy of it gets in the way of its start. */
  clash?: RegExp;
  /** The model that it takes when Wave names none, if that can be told before it runs. */
  usualModel?(config: Config, home: string): string | undefined;
  /** A setting of the user's with which its spending could not be followed, or not be ended. */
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
