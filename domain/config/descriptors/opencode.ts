import type { CliDescriptor } from './descriptor.js';
import type { SchemaKit } from './schema-kit.js';

export const opencode = {
  title: 'OpenCode',
  program: 'opencode',
  install: 'npm install -g opencode-ai',
  resume: '--session',
  secrets: ['OPENCODE_API_KEY'],
  environment: /^OPENCODE_/,
  sandbox: {
    variable: 'XDG_DATA_HOME',
    usual: '.local/share',
    login: 'opencode/auth.json',
    conversations: { variable: 'OPENCODE_DB', database: 'opencode/opencode.db' },
  },
  format: { key: 'format', value: 'json' },
  settings: ({ z, text, textList, object }: SchemaKit) => ({
    agent: text.describe('The OpenCode agent to run as'),
    attach: text.describe('The address of a running OpenCode server'),
    files: textList.describe('Files to attach to the prompt'),
    format: z.enum(['default', 'json']).describe('Overridden: Wave reads the JSON events'),
    steps: z.int().positive().describe('The steps after which it is told to finish'),
    instructions: textList.describe('Files of instructions'),
    permission: z.union([z.enum(['allow', 'ask', 'deny']), object]).describe("The agent's permissions"),
    configJson: object.describe("Merged over OpenCode's own configuration"),
  }),
} satisfies CliDescriptor;
