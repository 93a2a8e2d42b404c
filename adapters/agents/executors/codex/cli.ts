import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { withAllRequired } from '../../../../domain/agents/roles.js';
import { sumMeters, UNREAD_REPLIES } from '../../../../domain/agents/spending.js';
import {
  type AgentLaunch,
  type Executor,
  type Invocation,
  installedCli,
  option,
  options,
  type ParsedOutput,
  parseEvents,
  type SessionSearch,
} from '../executor.js';
import { narrateCall, narrateOutput } from '../narration.js';
import { codexHome } from './home.js';
import { configuredModel } from './model.js';
import { type CodexTokens, replyOf, sessionReplies } from './usage.js';

interface Event {
  type: string;
  thread_id?: string;
  message?: string;
  error?: { message: string };
  item?: {
    type: string;
    text?: string;
    command?: string;
    aggregated_output?: string;
    changes?: { path: string; kind: string }[];
  };
  usage?: CodexTokens;
}

const { program, remedy } = installedCli('codex');

export const codex: Executor = {
  program,
  remedy,
  invoke,
  home: codexHome,
  adaptSchema: withAllRequired,
  stream: {
    read,
    usualModel: configuredModel,
    // Codex prints its tokens only at its end. Until then they are only in the session's file.
    unmeteredKey: ({ executors: { codex } }) =>
      codex?.ephemeral || codex?.args?.includes('--ephemeral') ? 'ephemeral' : undefined,
    describe: (line) => parseEvents<Event>([line]).flatMap(describe),
    // The first 401 may only mean that a subscription's token needs its refresh.
    isRefused: (lines) => {
      const latest = parseEvents<Event>(lines).slice(-2);
      return latest.filter(({ message }) => statusIn(message ?? '') === 401).length === 2;
    },
  },
};

function invoke(launch: AgentLaunch): Invocation {
  const keys = launch.config.executors.codex ?? {};
  // One missing folder makes every command in Codex's own sandbox fail. A dry run has no worktree to look in.
  const base = existsSync(launch.cwd) ? launch.cwd : launch.root;
  const folders = (keys.addDirs ?? []).flatMap((dir) =>
    existsSync(resolve(base, dir)) ? resolve(launch.cwd, dir) : [],
  );
  return {
    command: [
      program(launch.config),
      'exec',
      // --image takes several values, so a flag must follow it.
      ...options('--image', launch.conversation ? [] : keys.images),
      ...['--json', '--output-schema', launch.schemaFile],
      ...['--sandbox', keys.sandbox ?? (launch.config.sandbox.enabled ? 'danger-full-access' : 'workspace-write')],
      ...['-c', 'approval_policy="never"'],
      // Without the network, no test may listen even on loopback.
      ...['-c', 'sandbox_workspace_write.network_access=true'],
      // By default Codex waits for a dead endpoint until the deadline.
      ...['-c', 'features.unbounded_connection_retries=false'],
      // `codex exec` has no --search.
      ...option('-c', keys.search ? 'web_search="live"' : null),
      ...options('-c', keys.config),
      ...option('--profile', keys.profileName),
      ...(keys.ephemeral ? ['--ephemeral'] : []),
      ...options('--add-dir', [...launch.extraDirs, ...folders]),
      ...option('--model', launch.model),
      ...(keys.args ?? []),
      // `resume` is a subcommand, and must follow every option.
      ...option('resume', launch.conversation),
      '-',
    ],
    stdin: launch.prompt,
  };
}

function read(lines: string[], search?: SessionSearch): ParsedOutput {
  const events = parseEvents<Event>(lines);
  const completed = events.findLast(({ type }) => type === 'turn.completed');
  const usage = completed?.usage;
  // Only the last event can be a fault: an error that other events follow was retried with success.
  const last = events.at(-1);
  const message = last?.type === 'error' ? last.message : last?.error?.message;
  const conversation = events.find(({ thread_id }) => thread_id)?.thread_id ?? null;
  const replies = search && conversation ? sessionReplies(conversation, search) : null;
  const progressed = Boolean(completed || replies?.length) || events.some(({ item }) => item && item.type !== 'error');
  return {
    conversation,
    progressed,
    answer: completed && events.findLast(({ item }) => item?.type === 'agent_message')?.item?.text,
    fault: message ? { message, status: statusIn(message) } : null,
    replies: replies ?? (progressed ? [UNREAD_REPLIES] : []),
    // Codex's own total names no model, and leaves out sub-agents.
    total: usage && !replies?.length ? sumMeters([replyOf(usage)]) : undefined,
  };
}

function statusIn(message: string): number | null {
  return Number(/\bstatus:? (\d{3})\b/.exec(message)?.[1]) || null;
}

function describe({ type, item, message }: Event): string[] {
  if (type === 'error') return [`Error: ${message}`];
  if (type === 'item.started' && item?.command) return [narrateCall('bash', { command: item.command })];
  if (type !== 'item.completed' || !item) return [];
  if (item.type === 'agent_message') return [item.text ?? ''];
  return item.changes?.map(({ kind, path }) => narrateCall(kind, { path })) ?? narrateOutput(item.aggregated_output);
}
