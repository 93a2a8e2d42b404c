import type { CliDescriptor } from './descriptor.js';
import type { SchemaKit } from './schema-kit.js';

export const SANDBOXES = ['read-only', 'workspace-write', 'danger-full-access'] as const;

export const codex = {
  title: 'Codex',
  program: 'codex',
  install: 'npm install -g @openai/codex',
  resume: 'resume',
  secrets: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  environment: /^(OPENAI|CODEX)_/,
  sandbox: { variable: 'CODEX_HOME', usual: '.codex', login: 'auth.json', conversations: { folder: 'sessions' } },
  format: { key: 'json', value: true },
  settings: ({ z, text, textList }: SchemaKit) => ({
    sandbox: z.enum(SANDBOXES).describe("Codex's sandbox. It is off inside Wave's own, and otherwise workspace-write"),
    profileName: text.describe("A profile of Codex's own configuration"),
    config: textList.describe('Overrides of that configuration, each as key=value'),
    search: z.boolean().describe('Let it search the web'),
    images: textList.describe('Images to attach to the prompt'),
    addDirs: textList.describe('More folders that it may write to'),
    json: z.boolean().describe('Overridden: Wave reads the JSON events'),
    ephemeral: z.boolean().describe('Keep no session on disk. An interrupted run then starts afresh'),
  }),
} satisfies CliDescriptor;
