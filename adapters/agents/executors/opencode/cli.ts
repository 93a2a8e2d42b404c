import { join, resolve } from 'node:path';
import type { Fault } from '../../../../domain/agents/faults.js';
import { askingForResult } from '../../../../domain/agents/roles.js';
import type { ModelReply } from '../../../../domain/agents/spending.js';
import { UNREAD_REPLIES } from '../../../../domain/agents/spending.js';
import type { CliKeys } from '../../../../domain/config/cli-keys.js';
import { overlaid } from '../../../../domain/config/overlay.js';
import {
  type AgentLaunch,
  type Executor,
  type Invocation,
  installedCli,
  option,
  options,
  type ParsedOutput,
  parseEvents,
} from '../executor.js';
import { narrateCall, narrateOutput } from '../narration.js';
import { openCodeHome } from './home.js';

interface Event {
  type: string;
  timestamp?: number;
  sessionID?: string;
  part?: {
    text?: string;
    tool?: string;
    state?: { status?: string; input?: Record<string, unknown>; output?: string; error?: string };
    reason?: string;
    tokens?: { input: number; output: number; reasoning?: number; cache?: { read: number; write: number } };
    cost?: number;
  };
  error?: { name: string; data?: { message?: string; statusCode?: number; responseHeaders?: Record<string, string> } };
}

const { program, remedy } = installedCli('opencode');

export const opencode: Executor = {
  program,
  remedy,
  invoke,
  home: openCodeHome,
  stream: {
    read,
    describe: (line) => parseEvents<Event>([line]).flatMap(describe),
    // Copies of OpenCode that start together in a new home all try to set up the same database.
    clash: /database is locked|Failed query/,
    // With `attach`, the conversation runs in a server, which Wave cannot end.
    unmeteredKey: ({ executors: { opencode } }) =>
      opencode?.attach || opencode?.args?.some((arg) => arg.startsWith('--attach')) ? 'attach' : undefined,
  },
};

function invoke(launch: AgentLaunch): Invocation {
  const keys = launch.config.executors.opencode ?? {};
  const overlay = overlayOf(keys);
  const overlayFile = join(launch.dir, 'opencode.json');
  const attached = launch.conversation ? [] : keys.files?.map((path) => resolve(launch.cwd, path));
  return {
    command: [
      program(launch.config),
      // Without a title, OpenCode pays the model to write one.
      ...['run', '--format', 'json', '--title', 'Wave', '--dir', launch.cwd],
      ...options('--file', attached),
      // While OpenCode waits out a rate limit, only its log says so.
      ...['--print-logs', '--log-level', 'ERROR'],
      ...option('--agent', keys.agent),
      ...option('--attach', keys.attach),
      ...option('--model', launch.model),
      ...option('--session', launch.conversation),
      ...(keys.args ?? []),
    ],
    stdin: askingForResult(launch.prompt, launch.schema),
    env: { OPENCODE_PERMISSION: JSON.stringify(permissions(launch)), ...(overlay && { OPENCODE_CONFIG: overlayFile }) },
    ...(overlay && { files: { [overlayFile]: overlay } }),
  };
}

/** The keys for which `opencode run` has no flag. Null where there are none. */
function overlayOf(keys: NonNullable<CliKeys['opencode']>): object | null {
  const { agent, steps, permission, instructions, configJson } = keys;
  // Naming an agent here also creates it, if no other settings define it.
  const own = (agent || steps || permission) && { [agent ?? 'build']: { mode: 'primary', steps, permission } };
  const layers = [configJson, instructions && { instructions }, own ? { agent: own } : undefined];
  return layers.some(Boolean) ? overlaid<object>(...layers) : null;
}

/** A permission left at "ask" ends the run when it is needed. After a denial, the agent goes on. */
function permissions({ access, extraDirs }: AgentLaunch): object {
  return {
    edit: access === 'edit' ? 'allow' : 'deny',
    // `opencode run` prints nothing of what a sub-agent spends.
    task: 'deny',
    // Its own rules ask before a third identical call, and before it reads a `.env`. A loop meets `budget.minutes`.
    doom_loop: 'allow',
    read: { '*.env': 'deny', '*.env.*': 'deny', '*.env.example': 'allow' },
    external_directory: { '*': 'deny', ...Object.fromEntries(extraDirs.map((dir) => [`${dir}/*`, 'allow'])) },
  };
}

function read(lines: string[]): ParsedOutput {
  const events = parseEvents<Event>(lines);
  const last = events.findLast(({ type }) => ['step_start', 'step_finish', 'error'].includes(type));
  const finished = last?.type === 'step_finish' && last.part?.reason !== 'tool-calls';
  return {
    conversation: events.find(({ sessionID }) => sessionID)?.sessionID ?? null,
    progressed: events.some(({ part }) => part),
    answer: finished ? events.findLast(({ type }) => type === 'text')?.part?.text : undefined,
    fault: last?.error ? faultOf(last, lines) : retryOf(lines),
    replies: repliesAmong(events),
  };
}

function faultOf({ error, timestamp }: Event, lines: string[]): Fault {
  const { message = String(error?.name), statusCode, responseHeaders } = error?.data ?? {};
  // For an UnknownError, the event only points to the log.
  if (error?.name === 'UnknownError') return { message: lines.map(loggedError).findLast(Boolean) ?? message };
  const seconds = Number(responseHeaders?.['retry-after']);
  return { message, status: statusCode, resetsAt: timestamp && seconds ? timestamp + seconds * 1000 : null };
}

function retryOf(lines: string[]): Fault | null {
  const last = lines.findLast((line) => line.startsWith('{') || line.includes(' message="stream error" '));
  const message = loggedError(last ?? '');
  return message ? { message, retrying: true } : null;
}

function loggedError(line: string): string | undefined {
  return /^timestamp=.*?[ .]error="((?:[^"\\]|\\.)*)"/.exec(line)?.[1];
}

function repliesAmong(events: Event[]): ModelReply[] {
  const replies = events.filter(({ type }) => type === 'step_finish').map(replyOf);
  // OpenCode counts a reply only once its commands have ended. Until then, the previous reply is the estimate.
  const isOpen = events.findLast(({ type }) => type.startsWith('step_'))?.type === 'step_start';
  const open = isOpen ? replies.slice(-1).map((reply): ModelReply => ({ ...reply, estimated: true })) : [];
  // An agent's own permissions can allow `task` again.
  const delegated = events.some(({ part }) => part?.tool === 'task' && part.state?.status === 'completed');
  return [...replies, ...open, ...(delegated ? [UNREAD_REPLIES] : [])];
}

function replyOf({ part }: Event): ModelReply {
  const { input = 0, output = 0, reasoning = 0, cache = { read: 0, write: 0 } } = part?.tokens ?? {};
  // OpenCode reports 0 for a model whose price it does not know.
  const costUsd = part?.cost || null;
  const { read: cached, write: written } = cache;
  return { input: input + cached + written, cached, written, output: output + reasoning, costUsd };
}

function describe(event: Event): string[] {
  const { type, part } = event;
  if (type === 'error') return [`Error: ${faultOf(event, []).message}`];
  if (type === 'text') return [part?.text ?? ''];
  if (!part?.tool) return [];
  return [narrateCall(part.tool, part.state?.input), ...narrateOutput(part.state?.error ?? part.state?.output)];
}
