import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LLMock } from '@copilotkit/aimock';
import { npmTool } from './tools.js';

export const CLIS = ['claude', 'codex', 'opencode'] as const;
/** Those that speak the Agent Client Protocol. The slower two are for the long tests. */
export const ACP_CLIS = ['gemini', 'goose'] as const;
export const SLOW_ACP_CLIS = ['copilot', 'qwen'] as const;
export type Cli = (typeof CLIS | typeof ACP_CLIS | typeof SLOW_ACP_CLIS)[number];

/** What the model does on one request, in terms that hold for every CLI. */
export type Step =
  | { run: string }
  | { result: object }
  | { say: string }
  | { tool: string; input: object }
  | { status: number; message?: string; retryAfter?: number }
  | { hang: true };

export interface Turn {
  cli: Cli;
  /** Everything that the user's side has said in this conversation: the brief, and any later message. */
  prompt: string;
  /** What its tool calls have returned so far. */
  outputs: string[];
}

/** A list is played in order, and its last step repeats. A function serves several agents at once. */
export type Script = Step[] | ((turn: Turn) => Step | Promise<Step>);

export const MODEL_KEY = 'dummy-model-key-0123456789';
export const TOKENS_PER_REPLY = { input: 1000, output: 50 };
export const MODELS = {
  claude: 'sonnet',
  codex: 'scripted',
  opencode: 'scripted/model',
  gemini: 'gemini-2.5-pro',
  goose: 'for-goose',
  copilot: 'for-copilot',
  qwen: 'for-qwen',
};

const PRICES = { input: 3, output: 15 };
const SHELLS = {
  claude: (command) => ['Bash', { command }],
  codex: (cmd) => ['exec_command', { cmd, login: false }],
  opencode: (command) => ['bash', { command, description: 'A step' }],
  gemini: (command) => ['run_shell_command', { command }],
  goose: (command) => ['shell', { command }],
  copilot: (command) => ['bash', { command, description: 'A step' }],
  qwen: (command) => ['run_shell_command', { command }],
};

const platform = `${process.platform}-${process.arch}`;
// Not in package.json: they weigh over a gigabyte, which nobody who only builds Wave should have to fetch.
const agentsOf = (...packages: string[]) =>
  npmTool(`agents-${packages.map((name) => name.split('@').at(-1)).join('-')}`, ...packages);
export const agents = await agentsOf(
  '@anthropic-ai/claude-code@2.1.358',
  '@openai/codex@0.177.3',
  'opencode-ai@1.19.5',
  '@google/gemini-cli@0.72.0',
  `@aaif/goose-binary-${platform}@1.52.0`,
);

// The native programs, which are there although npm ran no install script.
function installed(...paths: string[]) {
  const all = paths.map((path) => join(agents, 'node_modules', path));
  return all.find(existsSync) ?? all[0];
}
const tiers = (model: string) => ({ standard: model, heavy: model });
const priced = (cli: Cli, command: string) => ({
  command,
  models: tiers(MODELS[cli]),
  prices: { [MODELS[cli]]: PRICES },
});

/** For `executors` in wave.config.json: the real CLIs, with the scripted model's names. */
export const REAL_EXECUTORS = {
  claude: {
    command: installed(`@anthropic-ai/claude-code-${platform}/claude`, '.bin/claude'),
    models: tiers(MODELS.claude),
  },
  codex: priced('codex', installed('.bin/codex')),
  opencode: {
    command: installed(`opencode-${platform}/bin/opencode`, '.bin/opencode'),
    models: tiers(MODELS.opencode),
  },
  gemini: priced('gemini', installed('.bin/gemini')),
  goose: priced('goose', installed(`@aaif/goose-binary-${platform}/bin/goose`)),
};

export async function slowExecutors() {
  const folder = join(await agentsOf('@github/copilot@1.0.102', '@qwen-code/qwen-code@0.24.4'), 'node_modules/.bin');
  return Object.fromEntries(SLOW_ACP_CLIS.map((cli) => [cli, priced(cli, join(folder, cli))]));
}

/** A model on loopback that follows a script. Call `stop` when done. */
export async function startModel(script: Script) {
  const turns: Turn[] = [];
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  let release = () => {};
  const stopped = new Promise<void>((resolve) => {
    release = resolve;
  });
  mock.addFixture({
    match: { predicate: () => true },
    chunkSize: 100_000,
    response: async (request) => {
      const turn = turnOf(request);
      const number = turns.push(turn);
      const step = Array.isArray(script) ? script[Math.min(number, script.length) - 1] : await script(turn);
      if ('hang' in step) await stopped;
      return reply(turn.cli, step, `call_${number}`);
    },
  });
  const url = await mock.start();
  return {
    url,
    /** Every request so far. */
    turns,
    /** Writes the CLIs' settings into a fresh home. Give them these variables, PATH and nothing else. */
    environment: (home: string) => environment(url, home),
    stop: async () => {
      release();
      await mock.stop();
    },
  };
}

/** Gemini CLI sends what a tool returned as JSON. */
const unwrapped = (text: string) => Object.values(JSON.parse(text)).join('\n');

function turnOf({ model, messages }): Turn {
  const textsOf = (wanted: string) =>
    messages
      .filter(({ role }) => role === wanted)
      .map(({ content }) => (Array.isArray(content) ? content.map(({ text }) => text).join('\n') : (content ?? '')));
  const named = Object.keys(MODELS).find((cli) => MODELS[cli] === model);
  const cli = named ?? ['claude', 'gemini'].find((maker) => model.startsWith(maker)) ?? 'opencode';
  return {
    cli,
    prompt: textsOf('user').join('\n'),
    outputs: textsOf('tool').map(cli === 'gemini' ? unwrapped : String),
  };
}

function reply(cli: Cli, step: Step, id: string) {
  const { input, output } = TOKENS_PER_REPLY;
  const usage = {
    ...{ input_tokens: input, output_tokens: output, prompt_tokens: input, completion_tokens: output },
    ...{ promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
  };
  const call = (name, args) => ({ toolCalls: [{ id, name, arguments: JSON.stringify(args) }], usage });
  if ('status' in step) {
    const { status, retryAfter, message = `scripted ${status}` } = step;
    const type = { 401: 'authentication_error', 429: 'rate_limit_error' }[status] ?? 'api_error';
    return { error: { message, type }, status, retryAfter };
  }
  if ('run' in step) return call(...SHELLS[cli](step.run));
  if ('tool' in step) return call(step.tool, step.input);
  if ('result' in step && cli === 'claude') return call('StructuredOutput', step.result);
  if ('result' in step) return { content: JSON.stringify(step.result), usage };
  return { content: 'say' in step ? step.say : '', usage };
}

function environment(url: string, home: string): Record<string, string> {
  // Codex reads the model's address from a file, and two models may share a home.
  const codexHome = join(home, `.codex-${new URL(url).port}`);
  // Codex makes no helper programs in a home under the temporary folder, and with bubblewrap before 0.9 on PATH, such
  // as Debian 12's, its sandbox needs them. Every test's home lies under the system's, so it is given another.
  const temporary = join(home, 'tmp');
  for (const folder of [codexHome, temporary]) mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(codexHome, 'config.toml'),
    `model_provider = "scripted"
[analytics]
enabled = false
[features]
plugins = false
[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 2
`,
  );
  const qwenHome = join(home, `.qwen-${new URL(url).port}`);
  mkdirSync(qwenHome, { recursive: true });
  const qwenModel = {
    id: MODELS.qwen,
    baseUrl: `${url}/v1`,
    envKey: 'SCRIPTED_API_KEY',
    generationConfig: { maxRetries: 0 },
  };
  const qwen = { security: { auth: { selectedType: 'openai' } }, modelProviders: { openai: [qwenModel] } };
  writeFileSync(join(qwenHome, 'settings.json'), JSON.stringify(qwen));
  const provider = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${url}/v1`, apiKey: MODEL_KEY },
    models: { model: { cost: PRICES } },
  };
  return {
    HOME: home,
    TMPDIR: temporary,
    // Whatever else a CLI wants from the internet goes to the scripted model, which refuses it.
    HTTPS_PROXY: url,
    NO_PROXY: '127.0.0.1,localhost',
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: MODEL_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '1',
    CODEX_HOME: codexHome,
    SCRIPTED_API_KEY: MODEL_KEY,
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { scripted: provider } }),
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: MODEL_KEY,
    GOOSE_PROVIDER: 'litellm',
    GOOSE_PROVIDER_SKIP_BACKOFF: 'true',
    LITELLM_HOST: url,
    LITELLM_API_KEY: MODEL_KEY,
    QWEN_HOME: qwenHome,
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: MODEL_KEY,
  };
}
