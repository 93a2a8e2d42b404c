import type { CliDescriptor } from './descriptor.js';
import type { SchemaKit } from './schema-kit.js';

export const claude = {
  title: 'Claude Code',
  program: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  resume: '--resume',
  secrets: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
  billing: {
    key: 'ANTHROPIC_API_KEY',
    unless: ['ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'],
  },
  environment: /^(ANTHROPIC_|CLAUDE_(CONFIG_DIR|CODE_USE_))/,
  sandbox: {
    variable: 'CLAUDE_CONFIG_DIR',
    usual: '.claude',
    login: '.credentials.json',
    conversations: { folder: 'projects' },
  },
  starterModels: { standard: 'sonnet', heavy: 'opus' },
  format: { key: 'outputFormat', value: 'stream-json' },
  settings: ({ z, text, textList, object }: SchemaKit) => ({
    agent: text.describe('The Claude Code agent to run as'),
    permissionMode: text.describe('The default is acceptEdits'),
    permissionPromptTool: text.describe('The MCP tool that answers permission prompts'),
    effort: text.describe('How hard the model thinks, such as low or high'),
    maxTurns: z.int().positive().describe('Outranks `budget.turns`'),
    mcpConfig: textList.describe('Files that name MCP servers'),
    strictMcpConfig: z.boolean().describe('Use no MCP server but those'),
    settings: text.describe('The path of a settings file'),
    settingsJson: object.describe('Settings to merge over that file'),
    hooksJson: object.describe('Hooks to merge into the settings'),
    allowedHttpHookUrls: textList.describe('The addresses that HTTP hooks may call'),
    outputFormat: z.enum(['text', 'json', 'stream-json']).describe('Overridden: Wave reads stream-json'),
    allowedTools: textList.describe('Tools that need no permission. The default is Bash'),
    disallowedTools: textList.describe('Tools that it may not use'),
    appendSystemPromptMode: z
      .enum(['append', 'replace'])
      .describe("Whether Wave's system prompt follows Claude Code's own, or replaces it"),
  }),
} satisfies CliDescriptor;
