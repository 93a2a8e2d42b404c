import { option } from '../executor.js';
import { variablesLike } from '../sandbox-home.js';
import type { AcpAgent } from './agent.js';
import { wholeHome } from './whole-home.js';

export const cursor: AcpAgent = {
  start: ({ model }) => ({ args: [...option('--model', model), 'acp'], env: { NO_OPEN_BROWSER: '1' } }),
  namesModel: true,
  quirks: {
    // Without an answer, a question comes back as a request for permission, and a plan leaves the agent idle.
    answers: {
      'cursor/ask_question': { outcome: { outcome: 'skipped' } },
      'cursor/create_plan': { outcome: { outcome: 'accepted' } },
    },
  },
  home(sources) {
    const home = wholeHome(sources, ['.config/cursor/auth.json', '.cursor/rules', '.cursor/skills']);
    // On macOS it would look in the keychain, which the sandbox hides.
    const env = { ...variablesLike(sources.env, /^CURSOR_(API_KEY|AUTH_TOKEN)$/), AGENT_CLI_CREDENTIAL_STORE: 'file' };
    return { ...home, env: { ...env, ...home.env }, hosts: ['*.cursor.sh'] };
  },
};
