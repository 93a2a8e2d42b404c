import { basename, join } from 'node:path';
import type { ModelReply } from '../../../../domain/agents/spending.js';
import type { SessionSearch } from '../executor.js';
import { foldersIn, headOf, logsIn, recentAmong, recordsIn } from '../sessions.js';

/** `input_tokens` includes the cached ones, and `output_tokens` those of reasoning. */
export interface CodexTokens {
  input_tokens: number;
  cached_input_tokens?: number;
  cache_write_input_tokens?: number;
  output_tokens: number;
}

interface Entry {
  timestamp?: string;
  type: string;
  payload?: {
    model?: string;
    response_id?: string;
    usage?: CodexTokens;
    info?: { last_token_usage?: CodexTokens; total_token_usage?: CodexTokens } | null;
  };
}

const WANTED = /"type":"(token_usage_record|token_count|turn_context)"/;

export const replyOf = (tokens: CodexTokens, model?: string): ModelReply => ({
  model,
  input: tokens.input_tokens,
  cached: tokens.cached_input_tokens ?? 0,
  written: tokens.cache_write_input_tokens,
  output: tokens.output_tokens,
  costUsd: null,
});

/** The replies to a thread and its sub-agents, whose files name the thread in their first line. Null with no file. */
export function sessionReplies(thread: string, search: SessionSearch): ModelReply[] | null {
  const files = recentAmong(logsSince(search.home, thread), search).filter((file) => headOf(file).includes(thread));
  if (files.length === 0) return null;
  // A sub-agent's file may begin with a copy of its parent's.
  return [...new Map(files.flatMap((file) => repliesIn(recordsIn<Entry>(file, WANTED, search)))).values()];
}

/** The files of the thread's first day and of later ones. A user's own folder may hold years of others. */
function logsSince(home: string, thread: string): string[] {
  const files: string[] = [];
  for (const day of foldersIn(join(home, 'sessions')).flatMap(foldersIn).flatMap(foldersIn).reverse()) {
    const logs = logsIn(day);
    files.push(...logs);
    if (logs.some((file) => basename(file).includes(thread))) return files;
  }
  return [];
}

function repliesIn(entries: Entry[]): [id: unknown, reply: ModelReply][] {
  const records = entries.flatMap(({ payload }): [unknown, ModelReply][] =>
    payload?.usage ? [[payload.response_id ?? payload, replyOf(payload.usage, payload.model)]] : [],
  );
  if (records.length > 0) return records;
  // Earlier versions of Codex write only a running count, and repeat it.
  const model = entries.findLast(({ type }) => type === 'turn_context')?.payload?.model;
  return entries.flatMap(({ payload }): [unknown, ModelReply][] => {
    const { last_token_usage: last, total_token_usage: total } = payload?.info ?? {};
    return last ? [[JSON.stringify(total), replyOf(last, model)]] : [];
  });
}
