import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { previewAgent, runAgent } from '../../../../adapters/agents/run-agent.js';
import { chooseAgents } from '../../../../domain/agents/choice.js';
import { MODELS, REAL_EXECUTORS, startModel } from '../../../support/model.js';
import { until } from '../../../support/sandbox.js';
import { makeScratch } from '../../../support/scratch.js';
import { clearEnvironment, makeRequest, RESULTS, watch } from '../../agents/support.js';
import { agent, readWave } from './support.js';

beforeAll(clearEnvironment);

const NO_CLAIMS = { proof: null, docDelta: null, components: [], gaps: [], deployments: [] };
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';

/** An MCP server with one tool, which allows whatever it is asked about. */
const PERMITTER = `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'gate', version: '1' } },
    'tools/list': { tools: [{ name: 'ask', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: JSON.stringify({ behavior: 'allow', updatedInput: params?.arguments?.input }) }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
});`;

/** An agent as a wave file gives it, on the real CLI and the scripted model. */
async function arrange(cli, keys: string[], steps, { files = {}, config = {} } = {}) {
  const model = await startModel([...steps, { result: { ...RESULTS.worker, ...NO_CLAIMS } }]);
  onTestFinished(model.stop);
  const block = [`id: ${cli}`, `model: ${MODELS[cli]}`, `${cli}.command: ${REAL_EXECUTORS[cli].command}`, ...keys];
  const { project, rows, plan } = await readWave(agent('A1', { Executor: block }), { files, config });
  const [choice] = chooseAgents({ config: project.config, role: 'implementer', row: rows.A1, flags: {} });
  const request = makeRequest(cli, config, { choice, root: project.root, role: 'implementer' });
  Object.assign(request.env, model.environment(makeScratch(inject('scratch'))));
  const { command, files: written = {} } = previewAgent(request);
  return {
    model,
    request,
    notes: plan.notes.join(),
    line: command.join(' '),
    overlay: Object.values(written)[0],
    run: async () => expect((await runAgent(request, watch)).end).toMatchObject({ kind: 'result' }),
  };
}

test('Claude Code takes every key', async () => {
  const hook = { hooks: [{ type: 'command', command: 'touch hooked' }] };
  const { request, line, overlay, notes, run } = await arrange(
    'claude',
    [
      ...['agent: helper', 'permission_mode: default', 'permission_prompt_tool: mcp__gate__ask', 'effort: low'],
      ...['max_turns: 9', 'mcp_config: mcp.json', 'settings: base.json', 'settings_json: {"env":{"OVER":"two"}}'],
      ...[`hooks_json: ${JSON.stringify({ PreToolUse: [hook] })}`, 'allowed_http_hook_urls: http://127.0.0.1/*'],
      ...['output_format: text', 'allowed_tools: Read, Grep', 'disallowed_tools: WebFetch'],
    ].map((key) => `claude.${key}`),
    [{ run: 'printenv BASE OVER > seen.txt' }],
    {
      config: { executors: { claude: { appendSystemPromptMode: 'replace', strictMcpConfig: true } } },
      files: {
        'base.json': { env: { BASE: 'one', OVER: 'none' } },
        'mcp.json': { mcpServers: { gate: { command: process.execPath, args: ['-e', PERMITTER] } } },
      },
    },
  );
  mkdirSync(join(request.cwd, '.claude/agents'), { recursive: true });
  writeFileSync(join(request.cwd, '.claude/agents/helper.md'), '---\nname: helper\ndescription: Helps\n---\nHelp.\n');

  expect(line).toContain(
    '--permission-mode default --allowedTools Read,Grep,Bash(wave coord:*) --disallowedTools EnterWorktree,WebFetch',
  );
  expect(line).toContain(
    `--agent helper --permission-prompt-tool mcp__gate__ask --effort low --mcp-config ${request.root}/mcp.json`,
  );
  expect(line).toMatch(/--strict-mcp-config --settings \S+ --system-prompt .* --model sonnet --max-turns 9$/);
  expect(overlay).toEqual({
    env: { BASE: 'one', OVER: 'two' },
    hooks: { PreToolUse: [hook] },
    allowedHttpHookUrls: ['http://127.0.0.1/*'],
  });
  expect(notes).toContain('overrides claude.output_format');
  await run();
  expect(readFileSync(join(request.cwd, 'seen.txt'), 'utf8')).toBe('one\ntwo\n');
  expect(existsSync(join(request.cwd, 'hooked'))).toBe(true);
});

test('Codex takes every key', async () => {
  const outside = makeScratch(inject('scratch'));
  const { request, line, notes, run } = await arrange(
    'codex',
    [
      ...['sandbox: workspace-write', 'profile_name: review', 'search: true', 'images: dot.png', 'json: false'],
      ...['config: model_reasoning_effort=low, shell_environment_policy.set.ONE="a,b"', 'ephemeral: true'],
      `add_dirs: missing, ${outside}`,
    ].map((key) => `codex.${key}`),
    [{ run: `printenv ONE TWO > ${outside}/seen.txt` }],
  );
  writeFileSync(join(request.cwd, 'dot.png'), Buffer.from(PIXEL, 'base64'));
  writeFileSync(join(request.env.CODEX_HOME, 'review.config.toml'), '[shell_environment_policy.set]\nTWO = "c"\n');

  expect(line).toMatch(/exec --image dot.png --json .* --sandbox workspace-write/);
  expect(line).toContain(
    '-c web_search="live" -c model_reasoning_effort=low -c shell_environment_policy.set.ONE="a,b"',
  );
  expect(line).toContain(`--profile review --ephemeral --add-dir ${request.extraDirs[0]} --add-dir ${outside} `);
  expect(notes).toContain('overrides codex.json');
  await run();
  expect(readFileSync(join(outside, 'seen.txt'), 'utf8')).toBe('a,b\nc\n');
});

test('OpenCode takes every key', async () => {
  const { request, model, line, overlay, notes, run } = await arrange(
    'opencode',
    [
      ...['agent: scribe', 'files: notes.txt', 'format: default', 'steps: 12', 'instructions: rules.md'],
      ...['permission: {"bash":{"touch *":"deny"}}', 'config_json: {"instructions":["more.md"],"share":"disabled"}'],
    ].map((key) => `opencode.${key}`),
    [{ run: 'touch denied' }],
  );
  writeFileSync(join(request.cwd, 'notes.txt'), 'Prices are in cents.\n');

  expect(line).toMatch(/--format json .* --file \S+notes.txt .* --agent scribe --model scripted\/model$/);
  expect(overlay).toEqual({
    instructions: ['more.md', 'rules.md'],
    share: 'disabled',
    agent: { scribe: { mode: 'primary', steps: 12, permission: { bash: { 'touch *': 'deny' } } } },
  });
  expect(notes).toContain('overrides opencode.format');
  await run();
  expect(model.turns[0].prompt).toContain('Prices are in cents.');
  expect(model.turns).toHaveLength(2);
  expect(existsSync(join(request.cwd, 'denied'))).toBe(false);
});

test('OpenCode attaches to a server', async () => {
  const { request, run } = await arrange('opencode', [], []);
  const server = execa(REAL_EXECUTORS.opencode.command, ['serve', '--hostname', '127.0.0.1', '--port', '0'], {
    cwd: request.cwd,
    env: request.env,
    reject: false,
  });
  onTestFinished(() => void server.kill('SIGKILL'));
  let said = '';
  server.stdout.on('data', (piece) => {
    said += piece;
  });
  request.choice.opencode.attach = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(said)?.[0]);
  expect(previewAgent(request).command.join(' ')).toContain('--attach http://127.0.0.1:');
  await run();
});
