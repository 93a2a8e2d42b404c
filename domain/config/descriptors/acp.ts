// The built-in agents that Wave drives over the Agent Client Protocol. How each is started, and what its home holds in
// the sandbox, is in adapters/agents/executors/acp/.

import type { CliDescriptor } from './descriptor.js';

const settings = (): Record<never, never> => ({});

/** For an agent that has no variable which moves all of its files. */
export const WHOLE_HOME = { variable: 'HOME', usual: '' };

export const ACP_DESCRIPTORS = {
  gemini: {
    title: 'Gemini CLI',
    program: 'gemini',
    install: 'npm install -g @google/gemini-cli',
    resume: '--resume',
    secrets: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    environment: /^GEMINI_/,
    sandbox: {
      variable: 'GEMINI_CLI_HOME',
      usual: '',
      login: '.gemini/oauth_creds.json',
      conversations: { folder: '.gemini/tmp', flag: '--session-file' },
    },
    acp: { spending: 'tokens', toLogIn: 'Run `gemini` to log in, or set GEMINI_API_KEY.' },
    settings,
  },
  qwen: {
    title: 'Qwen Code',
    program: 'qwen',
    install: 'npm install -g @qwen-code/qwen-code',
    resume: '--resume',
    secrets: ['DASHSCOPE_API_KEY'],
    environment: /^QWEN_/,
    sandbox: { variable: 'QWEN_HOME', usual: '.qwen', conversations: { folder: 'projects' } },
    acp: { spending: 'tokens', toLogIn: 'Run `qwen`, and choose a provider with /auth.' },
    settings,
  },
  cursor: {
    title: 'Cursor',
    program: 'cursor-agent',
    install: 'curl -fsS https://cursor.com/install | bash',
    secrets: ['CURSOR_API_KEY', 'CURSOR_AUTH_TOKEN'],
    sandbox: { ...WHOLE_HOME, login: '.config/cursor/auth.json' },
    acp: { spending: 'none', toLogIn: 'Set CURSOR_API_KEY, or on Linux run `cursor-agent login`.' },
    settings,
  },
  kiro: {
    title: 'Kiro',
    program: 'kiro-cli',
    install: 'curl -fsSL https://cli.kiro.dev/install | bash',
    secrets: ['KIRO_API_KEY'],
    sandbox: WHOLE_HOME,
    acp: { spending: 'none', toLogIn: 'Set KIRO_API_KEY. The login of `kiro-cli login` does not reach the sandbox.' },
    settings,
  },
  copilot: {
    title: 'GitHub Copilot CLI',
    program: 'copilot',
    install: 'npm install -g @github/copilot',
    resume: '--resume',
    secrets: ['COPILOT_GITHUB_TOKEN'],
    environment: /^COPILOT_/,
    sandbox: { variable: 'COPILOT_HOME', usual: '.copilot', conversations: { folder: 'session-state' } },
    acp: {
      spending: 'tokens',
      toLogIn:
        'Set COPILOT_GITHUB_TOKEN to a fine-grained token with only the "Copilot Requests" permission. Your own login stays out of the sandbox, since it could push and merge as you.',
      hasNamesake: /^COPILOT_(GITHUB_TOKEN|PROVIDER_)/,
    },
    settings,
  },
  goose: {
    title: 'Goose',
    program: 'goose',
    install: 'brew install block-goose-cli',
    secrets: [],
    environment: /^GOOSE_/,
    sandbox: { variable: 'GOOSE_PATH_ROOT', usual: '.config/goose' },
    acp: {
      spending: 'cost',
      toLogIn: 'Run `goose configure`, and choose a provider that takes an API key.',
      hasNamesake: /^GOOSE_PROVIDER$/,
    },
    settings,
  },
} satisfies Record<string, CliDescriptor>;
