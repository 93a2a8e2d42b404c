import { join } from 'node:path';
import type { ModelReply } from '../../../../domain/agents/spending.js';
import type { SessionSearch } from '../executor.js';
import { foldersIn, logsIn, recentAmong, recordsIn } from '../sessions.js';

export interface ClaudeTokens {
  input_tokens?: number;
  output_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
  cache_creation?: { ephemeral_1h_input_tokens?: number };
}

/** An event of Claude Code's output, or a line of a session's file. */
export interface ClaudeMessage {
  type: string;
  timestamp?: string;
  message?: { id: string; model?: string; usage?: ClaudeTokens };
}

/** Claude Code words its own errors as messages from a model named `<synthetic>`. */
export function isReply({ type, message }: ClaudeMessage): boolean {
  return type === 'assistant' && message?.model !== '<synthetic>';
}

export function replyOf(tokens: ClaudeTokens = {}, model?: string): ModelReply {
  const [cached, written] = [tokens.cache_read_input_tokens ?? 0, tokens.cache_creation_input_tokens ?? 0];
  return {
    model,
    input: (tokens.input_tokens ?? 0) + written + cached,
    cached,
    written,
    writtenForAnHour: tokens.cache_creation?.ephemeral_1h_input_tokens,
    output: tokens.output_tokens ?? 0,
    costUsd: null,
  };
}

/** Each block of a message repeats the message's usage so far, so the largest figure is the total. */
export function repliesAmong(said: ClaudeMessage[]): ModelReply[] {
  const replies = new Map<string | undefined, ModelReply>();
  for (const { message } of said.filter(isReply)) {
    const reply = replyOf(message?.usage, message?.model);
    if (reply.output >= (replies.get(message?.id)?.output ?? 0)) replies.set(message?.id, reply);
  }
  return [...replies.values()];
}

const logsBelow = (folder: string): string[] => [...logsIn(folder), ...foldersIn(folder).flatMap(logsBelow)];

/** The messages that a session and its sub-agents have saved. The output has only a reply's first token count. */
export function savedMessages(session: string, search: SessionSearch): ClaudeMessage[] {
  const files = foldersIn(join(search.home, 'projects')).flatMap((project) => [
    join(project, `${session}.jsonl`),
    ...logsBelow(join(project, session, 'subagents')),
  ]);
  return recentAmong(files, search).flatMap((file) => recordsIn<ClaudeMessage>(file, /"type":"assistant"/, search));
}
