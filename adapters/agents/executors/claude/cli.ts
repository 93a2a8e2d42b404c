import { join, resolve } from 'node:path';
import type { Fault } from '../../../../domain/agents/faults.js';
import { sumMeters } from '../../../../domain/agents/spending.js';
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
import { claudeHome } from './home.js';
import { mergedSettings } from './settings.js';
import { type ClaudeTokens, isReply, repliesAmong, replyOf, savedMessages } from './usage.js';

interface Block {
  type: string;
  text?: string;
  name?: string;
  input?: Record<string, unknown>;
  content?: string | Block[];
}

type ModelTokens = Partial<Record<`${'input' | 'output' | 'cacheReadInput' | 'cacheCreationInput'}Tokens`, number>>;

interface Event {
  type: string;
  subtype?: string;
  session_id?: string;
  message?: { id: string; model?: string; content: string | Block[]; usage?: ClaudeTokens };
  error?: string;
  error_status?: number | null;
  attempt?: number;
  rate_limit_info?: { status?: string; resetsAt?: number };
  is_error?: boolean;
  api_error_status?: number | null;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  total_cost_usd?: number;
  usage?: ClaudeTokens;
  modelUsage?: Record<string, ModelTokens & { costBasis?: string }>;
}

const SYSTEM_PROMPT = 'You are a coding agent that Wave runs unattended. The first message is your whole assignment.';

const { program, remedy } = installedCli('claude');

export const claude: Executor = {
  program,
  remedy,
  invoke,
  home: claudeHome,
  check: (config, root) => void mergedSettings(root, config.executors.claude ?? {}),
  stream: {
    read,
    // Claude Code always picks a Claude model, and all of those have a price.
    usualModel: () => 'sonnet',
    describe: (line) => parseEvents<Event>([line]).flatMap(describe),
    // The first 401 may only mean that a subscription's token needs its refresh.
    isRefused: (lines) => {
      const last = parseEvents<Event>(lines).at(-1);
      return last?.error_status === 401 && (last.attempt ?? 0) > 1;
    },
  },
};

function invoke(launch: AgentLaunch): Invocation {
  const keys = launch.config.executors.claude ?? {};
  const settings = mergedSettings(launch.root, keys);
  const settingsFile = join(launch.dir, 'claude-settings.json');
  // An agent with few tools must still be able to reach the other agents, through `wave coord`.
  const allowed = keys.allowedTools ? [...keys.allowedTools, 'Bash(wave coord:*)'] : ['Bash'];
  const editing = launch.access === 'edit' ? [] : ['Edit', 'Write', 'NotebookEdit'];
  const mode = keys.appendSystemPromptMode;
  // MCP files are often ignored by git, so they are read from the user's checkout and not from the worktree.
  const servers = keys.mcpConfig?.map((path) => (path.startsWith('{') ? path : resolve(launch.root, path)));
  return {
    command: [
      program(launch.config),
      ...['-p', '--output-format', 'stream-json', '--verbose', '--json-schema', JSON.stringify(launch.schema)],
      // Unlike --dangerously-skip-permissions, these flags work as root and confine the editing tools.
      ...['--permission-mode', keys.permissionMode ?? 'acceptEdits', '--allowedTools', allowed.join(',')],
      ...['--disallowedTools', ['EnterWorktree', ...editing, ...(keys.disallowedTools ?? [])].join(',')],
      ...options('--add-dir', launch.extraDirs),
      ...option('--agent', keys.agent),
      ...option('--permission-prompt-tool', keys.permissionPromptTool),
      ...option('--effort', keys.effort),
      ...options('--mcp-config', servers),
      ...(keys.strictMcpConfig ? ['--strict-mcp-config'] : []),
      ...option('--settings', settings && settingsFile),
      ...option(mode === 'replace' ? '--system-prompt' : '--append-system-prompt', mode && SYSTEM_PROMPT),
      ...option('--model', launch.model),
      ...option('--max-turns', keys.maxTurns ?? launch.turns),
      ...option('--max-budget-usd', capOf(launch)),
      ...option('--resume', launch.conversation),
      ...(keys.args ?? []),
    ],
    stdin: launch.prompt,
    ...(settings && { files: { [settingsFile]: settings } }),
  };
}

/** With a cap, Claude Code stops between two commands. Sub-agents ignore it, so the wrapper meters as well. */
function capOf({ capUsd, config }: AgentLaunch): number | undefined {
  return config.executors.claude?.args?.some((arg) => arg.startsWith('--max-budget-usd')) ? undefined : capUsd;
}

function read(lines: string[], search?: SessionSearch): ParsedOutput {
  const events = parseEvents<Event>(lines);
  const final = events.findLast(({ type }) => type === 'result');
  const conversation = events.find(({ subtype }) => subtype === 'init')?.session_id ?? null;
  const kept = search && conversation ? savedMessages(conversation, search) : [];
  const replies = repliesAmong([...events, ...kept]);
  const used = Object.values(final?.modelUsage ?? {});
  const models = used.map((tokens) =>
    replyOf({
      input_tokens: tokens.inputTokens,
      output_tokens: tokens.outputTokens,
      cache_read_input_tokens: tokens.cacheReadInputTokens,
      cache_creation_input_tokens: tokens.cacheCreationInputTokens,
    }),
  );
  // Claude Code makes up a price for a model that it does not know.
  const costUsd = used.some(({ costBasis }) => costBasis === 'unknown') ? null : (final?.total_cost_usd ?? null);
  return {
    conversation,
    progressed: replies.length > 0,
    answer: final?.is_error ? undefined : (final?.structured_output ?? (final?.result || undefined)),
    fault: faultOf(events, final),
    capped: final?.subtype === 'error_max_budget_usd',
    replies,
    model: replies[0]?.model,
    ...(models.length > 0 && { own: sumMeters([replyOf(final?.usage)]), total: { ...sumMeters(models), costUsd } }),
  };
}

function faultOf(events: Event[], final: Event | undefined): Fault | null {
  if (!final) {
    const last = events.findLast((event) => isReply(event) || event.subtype === 'api_retry');
    return last?.subtype === 'api_retry' ? { message: retryMessage(last), status: last.error_status } : null;
  }
  // Answers that broke the schema are a missing result, which a reminder may cure.
  if (!final.is_error || final.subtype === 'error_max_structured_output_retries') return null;
  const limit = events.findLast(({ rate_limit_info }) => rate_limit_info)?.rate_limit_info;
  return {
    message: final.result || final.errors?.join('; ') || String(final.subtype),
    status: final.api_error_status,
    resetsAt: limit?.status === 'rejected' && limit.resetsAt ? limit.resetsAt * 1000 : null,
  };
}

function retryMessage({ error, error_status }: Event): string {
  return error_status ? `API error ${error_status} (${error})` : 'Connection failed';
}

function describe(event: Event): string[] {
  if (event.subtype === 'api_retry') return [`Retrying: ${retryMessage(event)}`];
  if (event.type === 'result') return (event.errors ?? []).map((error) => `Error: ${error}`);
  const content = event.message?.content;
  return (Array.isArray(content) ? content : []).flatMap((block) => {
    if (block.type === 'tool_use') return [narrateCall(block.name ?? 'tool', block.input)];
    if (block.type !== 'tool_result') return event.type === 'assistant' && block.text ? [block.text] : [];
    return narrateOutput(
      Array.isArray(block.content) ? block.content.map(({ text }) => text).join('\n') : block.content,
    );
  });
}
