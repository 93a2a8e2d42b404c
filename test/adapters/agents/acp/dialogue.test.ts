import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, test, vi } from 'vitest';
import { agentFile } from '../../../../adapters/agents/request.js';
import { makeScratch } from '../../../support/scratch.js';
import { clearEnvironment, everythingIn, RESULTS, written } from '../support.js';
import { call, DONE, END, scripted } from './scripted.js';

const KEY = ['k7', 'Qz81mW', 'x4Lp09', 'aB3dE6fG'].join('');

beforeAll(() => {
  clearEnvironment();
  vi.stubEnv('WAVE_HOME', makeScratch(inject('scratch')));
  vi.stubEnv('MY_KEY', KEY);
});
vi.setConfig({ maxConcurrency: 3 });

const OPTIONS = ['allow_always', 'allow_once', 'reject_always', 'reject_once'].map((kind) => ({
  kind,
  name: kind,
  optionId: `id-${kind}`,
}));
const permission = (toolCall, options = OPTIONS) => ({
  ask: ['session/request_permission', { toolCall: { toolCallId: JSON.stringify(toolCall), ...toolCall }, options }],
});
const answers = (heard) =>
  heard().flatMap(({ method, result, error }) =>
    method ? [] : (result?.outcome.optionId ?? result?.outcome.outcome ?? error.code),
  );
const initialized = (agentCapabilities) => [{ result: { protocolVersion: 1, agentCapabilities } }];
const cost = (amount, currency = 'USD') => ({
  update: { sessionUpdate: 'usage_update', used: 90_000, size: 200_000, cost: { amount, currency } },
});
const doneWith = (usage) => [DONE[0], { result: { stopReason: 'end_turn', usage } }];

describe.concurrent('permissions', () => {
  test('a Worker may run commands and edit its own folders, and is offered no files or terminal', async () => {
    const edit = (path) => permission({ kind: 'edit', locations: [{ path }] });
    const { request, run, heard } = scripted(({ cwd, extraDirs }) => [
      permission({ kind: 'execute' }),
      permission({ kind: 'fetch' }, OPTIONS.slice(0, 1)),
      ...[join(cwd, 'new/a'), join(extraDirs[0], 'a'), '../repo/a', 'link/new/a'].map(edit),
      { ask: ['fs/read_text_file', { path: join(cwd, '.git') }] },
      { ask: ['terminal/create', { command: 'true' }] },
      { ask: ['vendor/ask_person', {}] },
      ...DONE,
    ]);
    symlinkSync(join(request.cwd, '../repo'), join(request.cwd, 'link'));
    expect((await run()).end.kind).toBe('result');
    const [yes, no] = ['id-allow_once', 'id-reject_once'];
    expect(answers(heard)).toEqual([yes, 'id-allow_always', yes, yes, no, no, -32601, -32601, -32601]);
    const { fs, terminal } = heard()[0].params.clientCapabilities;
    expect([fs?.readTextFile, fs?.writeTextFile, terminal].filter(Boolean)).toEqual([]);
  });

  test("a Reviewer's edits are refused, and it is told to go on if that ends its turn", async () => {
    const turns = [
      [
        permission({ kind: 'execute' }),
        ...[call('said-before', { kind: 'delete' }), permission({ toolCallId: 'said-before' })],
        permission({ kind: 'edit' }, OPTIONS.slice(0, 2)),
        { result: { stopReason: 'cancelled' } },
      ],
      [{ say: JSON.stringify(RESULTS.reviewer) }, END],
    ];
    const { run, heard, prompts, log } = scripted(turns, { role: 'reviewer' });
    expect((await run()).end).toEqual({ kind: 'result', result: RESULTS.reviewer });
    expect(answers(heard)).toEqual(['id-allow_once', 'id-reject_once', 'cancelled']);
    expect(prompts()[1]).toContain('a reviewer may not edit files. Go on without it');
    expect(await log()).toContain('said-before\nWave: Refused: a reviewer may not edit files.');
  });

  test('an agent that only ever asks to edit is not asked to go on for ever', async () => {
    const { run, prompts } = scripted([permission({ kind: 'edit' }), END], { role: 'reviewer' });
    expect([(await run()).end.kind, prompts().length]).toEqual(['failed', 7]);
  });
});

describe.concurrent('a conversation', () => {
  test('is loaded without logging or counting its replay', async () => {
    const replay = [{ say: 'From before' }, call('old call'), cost(5), { result: {} }];
    const { run, resume, prompts, log } = scripted({ 'session/load': replay, 'session/prompt': DONE });
    const second = await resume(await run());
    expect(second).toMatchObject({ end: { kind: 'result' }, conversation: { id: 'one' }, usage: { costUsd: null } });
    expect(prompts()[1]).toMatch(/^Use 7\./);
    expect(await log(second.conversation.runDir)).toBe(JSON.stringify(RESULTS.worker));
  });

  test('is resumed where the agent can, after the agent alone was killed', async () => {
    const { run, heard, prompts } = scripted({
      initialize: initialized({ loadSession: true, sessionCapabilities: { resume: {} } }),
      'session/resume': [{ result: {} }],
      'session/prompt': [[call('a step'), { run: 'sleep 0.1' }, { kill: 'SIGKILL' }], DONE],
    });
    expect((await run()).end.kind).toBe('result');
    expect(
      heard()
        .map(({ method }) => method)
        .slice(3),
    ).toEqual(['initialize', 'session/resume', 'session/prompt']);
    expect(prompts()[1]).toMatch(/^You were interrupted/);
  });

  test.each([
    ['it offers no way to', { initialize: initialized({}) }],
    ['it needs a login', { 'session/load': [{ error: { code: -32000, message: 'Who?' } }] }],
  ])('starts afresh, and says so: %s', async (cause, script) => {
    const { run, resume, prompts, log } = scripted({ ...script, 'session/prompt': DONE });
    const second = await resume(await run());
    expect(second.end.kind).toBe('result');
    expect(prompts()[1]).toMatch(/^Add hello.txt/);
    expect(await log(second.conversation.runDir)).toContain(
      `cannot continue its conversation, so it starts afresh: ${cause}`,
    );
  });

  test('is shown with its calls and their output, and with no key, however the key is cut', async () => {
    const output = [
      {
        type: 'content',
        content: { type: 'text', text: `${'x'.repeat(2 ** 14 - 10)} ${KEY} ${'y '.repeat(2 ** 14)}` },
      },
    ];
    const { request, run, log, prompts } = scripted(
      [
        ...[{ say: `The key is ${KEY.slice(0, 11)}` }, { say: `${KEY.slice(11)}.\nLet me ` }, { say: 'look.' }],
        call('a', { title: 'Shell', kind: 'execute', status: 'pending', rawInput: { cwd: '/' } }),
        { update: { sessionUpdate: 'tool_call_update', toolCallId: 'a', rawInput: { command: 'cat \u001b[2Ja' } } },
        { update: { sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'completed', content: output } },
        ...DONE,
      ],
      { settings: { env: ['MY_KEY'] }, brief: '/clear' },
    );
    await run();
    expect(await log()).toMatch(/^The key is \[redacted\]\.\nLet me look\.\n\$ cat a\n {4}x+…\n\{"outcome"/);
    expect(everythingIn(request.dir)).not.toContain(KEY.slice(0, 8));
    expect(prompts()[0]).toMatch(/^Your instructions:\n\n\/clear/);
  });

  test("takes a role's markers for its result", async () => {
    const { run, prompts } = scripted(
      [{ say: '- [wave-verdict] pa' }, { say: 'ss\n' }, call('a'), { say: 'Bye.' }, END],
      { role: 'security' },
    );
    expect([(await run()).end, prompts().length]).toMatchObject([{ result: { verdict: 'pass' } }, 1]);
  });

  const option = {
    id: 'brain',
    name: 'Model',
    category: 'model',
    type: 'select',
    currentValue: 'small',
    options: [{ value: 'small', name: 'Small' }],
  };
  const choice = { executor: 'mine', model: 'large' };

  test.each([
    ['session/set_config_option', { configOptions: [option] }, { configId: 'brain', value: 'large' }],
    ['session/set_model', {}, { modelId: 'large' }],
  ])('has its model chosen by %s', async (method, session, params) => {
    const script = { 'session/new': [{ result: { sessionId: 'one', ...session } }], [method]: [{ result: {} }] };
    const { run, heard } = scripted({ ...script, 'session/prompt': DONE }, { choice });
    expect((await run()).end.kind).toBe('result');
    expect(heard()[2]).toMatchObject({ method, params });
  });

  test('is not held with another model than the one that was named', async () => {
    const { run } = scripted(
      { 'session/new': [{ result: { sessionId: 'one', configOptions: [option] } }] },
      { choice },
    );
    const cause = 'mine stopped: The agent does not take the model "large". It offers small, or use "default".';
    expect((await run()).end).toEqual({ kind: 'unavailable', cause });
  });
});

describe.concurrent('cost', () => {
  const prices = { default: { input: 1000, cachedInput: 100, output: 10_000 } };
  const tokens = { inputTokens: 1000, outputTokens: 100, totalTokens: 1100 };

  test.each([
    ['goes on', 4.5, 1.5],
    ['starts again', 0.5, 0.5],
  ])("is the agent's own figure, whose total %s in a later run", async (_, total, added) => {
    const turns = [
      [cost(1), cost(3), cost(3), ...doneWith(tokens)],
      [cost(total), ...DONE],
    ];
    const { run, resume } = scripted(turns, { settings: { prices } });
    const first = await run();
    expect(first.usage).toEqual({ inputTokens: 1000, outputTokens: 100, costUsd: 3 });
    expect((await resume(first)).usage.costUsd).toBe(added);
  });

  test.each([
    ['cached tokens within the input', { ...tokens, cachedReadTokens: 500 }, prices, 1.55],
    ['cached tokens apart', { ...tokens, cachedReadTokens: 500, totalTokens: 1600 }, prices, 2.05],
    ['no tokens', undefined, prices, null],
    ['a count of zero, which no turn has', { inputTokens: 0, outputTokens: 0, totalTokens: 0 }, prices, null],
    ['no tokens, and a price of nothing', undefined, { default: { input: 0, output: 0 } }, 0],
  ])('with no figure in dollars, comes from the prices: %s', async (_, usage, prices, costUsd) => {
    const { run } = scripted([cost(9, 'EUR'), ...doneWith(usage)], { settings: { prices } });
    expect((await run()).usage.costUsd).toBe(costUsd);
  });

  test("of a turn's many replies is at the table's price for short requests", async () => {
    const session = [
      { result: { sessionId: 'one', models: { currentModelId: '$runtime|openai|gemini-2.5-pro(openai)' } } },
    ];
    const usage = { inputTokens: 2e6, outputTokens: 0, totalTokens: 2e6 };
    expect((await scripted({ 'session/new': session, 'session/prompt': doneWith(usage) }).run()).usage.costUsd).toBe(
      2.5,
    );
  });

  test('of a turn that Wave cuts off is had by cancelling that turn', async () => {
    const { request, run, log } = scripted(
      {
        'session/prompt': [call('a'), { save: ['busy', 'yes'] }],
        'session/cancel': [
          { raw: `${JSON.stringify({ jsonrpc: '2.0', id: 2, result: { stopReason: 'cancelled', usage: tokens } })}\n` },
        ],
      },
      { settings: { prices } },
    );
    const running = run();
    await written(join(request.cwd, 'busy'));
    writeFileSync(agentFile(request.dir, 'interrupt'), '{}');
    expect(await running).toMatchObject({ interrupted: true, usage: { costUsd: 2 } });
    expect(await log()).toBe('a');
  });

  test('ends the agent at its allowance', async () => {
    const { run } = scripted([call('a'), cost(0.5), cost(1.25)], {
      choice: { executor: 'mine', model: null, allowanceUsd: 1 },
    });
    expect(await run()).toMatchObject({ interrupted: true, usage: { costUsd: 1.25 }, conversation: { id: 'one' } });
  });
});
