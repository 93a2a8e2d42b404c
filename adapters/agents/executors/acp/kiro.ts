import { variablesNamed } from '../sandbox-home.js';
import type { AcpAgent } from './agent.js';
import { wholeHome } from './whole-home.js';

export const kiro: AcpAgent = {
  // Without `--auth-method`, Kiro asks its client for tokens.
  start: () => ({ args: ['acp', '--agent-engine', 'v3', '--auth-method', 'cli'] }),
  // Its login is in a database. A renewal in a copy could not be carried back, and would log the user out.
  home(sources) {
    const home = wholeHome(sources, ['.kiro/steering', '.kiro/skills']);
    const hosts = ['*.kiro.dev', 'q.us-east-1.amazonaws.com', 'q.eu-central-1.amazonaws.com'];
    return { ...home, env: { ...variablesNamed(sources.env, ['KIRO_API_KEY']), ...home.env }, hosts };
  },
};
