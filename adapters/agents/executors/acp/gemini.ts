import { join } from 'node:path';
import { uniqBy } from 'es-toolkit';
import type { ModelReply } from '../../../../domain/agents/spending.js';
import { option, options, type SessionSearch } from '../executor.js';
import { foldersIn, logsIn, recentAmong, recordsIn } from '../sessions.js';
import type { AcpAgent } from './agent.js';
import { geminiHome } from './gemini-home.js';

interface Message {
  id: string;
  timestamp?: string;
  model?: string;
  tokens?: Partial<Record<'input' | 'output' | 'cached' | 'thoughts' | 'tool', number>> | null;
}

export const gemini: AcpAgent = {
  start: ({ model, extraDirs }) => ({
    args: ['--acp', ...option('--model', model), ...options('--include-directories', extraDirs)],
    env: {
      // In a folder that it does not trust, it reads no GEMINI.md.
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_NO_RELAUNCH: 'true',
      // In a terminal, a command could wait for input, and a secret in its output could be wrapped past its mask.
      GEMINI_PTY_INFO: 'child_process',
      // A login that has run out must fail, and not wait for a person in a browser.
      NO_BROWSER: 'true',
    },
  }),
  namesModel: true,
  // Only a person can let it out of plan mode again.
  quirks: { needsPerson: '^Initiating Plan Mode' },
  home: geminiHome,
  replies,
};

/** A message is written again each time that one of its tool calls changes. */
function replies(conversation: string, search: SessionSearch): ModelReply[] {
  const files = foldersIn(join(search.home, '.gemini/tmp')).flatMap((project) => [
    ...logsIn(join(project, 'chats')).filter((file) => file.endsWith(`-${conversation.slice(0, 8)}.jsonl`)),
    // Those of its sub-agents.
    ...logsIn(join(project, 'chats', conversation)),
  ]);
  const messages = recentAmong(files, search).flatMap((file) => recordsIn<Message>(file, /"tokens":\{/, search));
  return uniqBy(messages, ({ id }) => id).map(({ model, tokens }) => {
    const { input = 0, output = 0, cached = 0, thoughts = 0, tool = 0 } = tokens ?? {};
    return { model, input: input + tool, cached, output: output + thoughts, costUsd: null };
  });
}
