import { join } from 'node:path';
import type { ModelReply } from '../../../../domain/agents/spending.js';
import { withKeys } from '../../../../domain/base/json.js';
import { words } from '../../../../domain/base/text.js';
import { option, options } from '../executor.js';
import { linksInto, readSettings, variablesLike } from '../sandbox-home.js';
import { recentAmong, recordsIn } from '../sessions.js';
import type { AcpAgent } from './agent.js';

interface UsageRecord {
  timestamp?: string;
  type: string;
  data?: {
    usage?: { model?: string } & Partial<Record<`${'input' | 'output' | 'cacheRead' | 'cacheWrite'}Tokens`, number>>;
  };
}

export const copilot: AcpAgent = {
  start: ({ model, extraDirs }) => ({
    args: [
      // Its built-in MCP server acts on GitHub as the user.
      ...words('--acp --disable-builtin-mcps --no-ask-user --no-auto-update --no-remote --no-remote-export'),
      ...option('--model', model),
      ...options('--add-dir', extraDirs),
    ],
  }),
  namesModel: true,
  quirks: { errorMessage: '^Error: ' },

  // The token of `copilot login` can write to the user's repositories, so it is never lent.
  home: ({ env, own }) => ({
    env: variablesLike(env, /^COPILOT_(GITHUB_TOKEN|MODEL|OFFLINE|AUTO_TIER|PROVIDER_(?!API_KEY_COMMAND)\w+)$/),
    files: {
      'settings.json': JSON.stringify(withKeys(readSettings(join(own, 'settings.json')), ['model', 'effortLevel'])),
    },
    links: linksInto(own, 'copilot-instructions.md instructions agents skills'),
    read: [],
    hosts: env.COPILOT_GITHUB_TOKEN ? ['api.github.com', '*.githubcopilot.com'] : [],
  }),

  replies: (conversation, search) =>
    recentAmong([join(search.home, 'session-state', conversation, 'events.jsonl')], search)
      .flatMap((file) => recordsIn<UsageRecord>(file, /^\{"type":"session\.usage_record"/, search))
      .map(({ data }): ModelReply => {
        const { model, inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens } = data?.usage ?? {};
        return {
          model,
          input: inputTokens,
          cached: cacheReadTokens,
          written: cacheWriteTokens,
          output: outputTokens,
          costUsd: null,
        };
      }),
};
