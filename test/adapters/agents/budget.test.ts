// The real CLIs under an allowance, in the sandbox.

import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test, vi } from 'vitest';
import { runAgent } from '../../../adapters/agents/run-agent.js';
import { ACP_CLIS, CLIS, MODELS, REAL_EXECUTORS, startModel, TOKENS_PER_REPLY } from '../../support/model.js';
import { makeScratch } from '../../support/scratch.js';
import { clearEnvironment, contain, makeRequest, RESULTS, watch, written } from './support.js';

const models = [];
beforeAll(() => {
  clearEnvironment();
  vi.stubEnv('WAVE_HOME', makeScratch(inject('scratch')));
});
afterAll(() => Promise.all(models.map((model) => model.stop())));

/** A dollar a reply. */
const PRICE = { input: 1e6 / TOKENS_PER_REPLY.input, output: 0 };
const CLAUDES_OWN_USD = 0.0025;
const BUSY = { run: 'echo yes > busy.txt; sleep 1' };

async function arrange(cli, script, allowanceUsd, prices = { [MODELS[cli]]: PRICE }) {
  const model = await startModel(script);
  models.push(model);
  const home = makeScratch(inject('scratch'));
  const config = { executors: { [cli]: { ...REAL_EXECUTORS[cli], prices } }, sandbox: { enabled: true } };
  const request = makeRequest(cli, config, { choice: { executor: cli, model: MODELS[cli], allowanceUsd } });
  await contain(request, home);
  Object.assign(request.env, model.environment(home));
  return { model, request };
}

test.concurrent.each([...CLIS, ...ACP_CLIS])(
  '%s is ended at its allowance with nobody watching, and goes on with more',
  async (cli) => {
    const script = ({ prompt }) => (prompt.includes('Here is more') ? { result: RESULTS.worker } : BUSY);
    const { model, request } = await arrange(cli, script, 1.5);
    const lost = new AbortController();
    const watched = runAgent(request, { ...watch, signal: lost.signal }).catch(() => {});
    await written(join(request.cwd, 'busy.txt'));
    lost.abort();
    await watched;
    await vi.waitUntil(() => existsSync(join(request.dir, '1', 'status.json')), { timeout: 60_000 });

    const { interrupted, usage, conversation } = await runAgent(request, watch);
    const replies = model.turns.length;
    // The second reply goes over, and a third may be under way by then.
    expect([interrupted, [2, 3].includes(replies), [2, replies].includes(usage.costUsd)]).toEqual([true, true, true]);

    const next = await runAgent(
      { ...request, dir: `${request.dir}-2`, resume: { conversation, message: 'Here is more.' } },
      watch,
    );
    expect(next).toMatchObject({
      end: { kind: 'result' },
      usage: { costUsd: 1 },
      conversation: { id: conversation.id },
    });
  },
);

test.concurrent('Claude Code stops itself at its own prices, with no command cut off', async () => {
  const { model, request } = await arrange('claude', [{ run: 'true' }], 1.5 * CLAUDES_OWN_USD, {});
  const { interrupted, usage } = await runAgent(request, watch);
  expect([interrupted, usage.costUsd, model.turns.length]).toEqual([true, 2 * CLAUDES_OWN_USD, 2]);
});

test.concurrent("Claude Code's sub-agents, which ignore its own cap, are counted and ended", async () => {
  const delegate = {
    tool: 'Agent',
    input: { description: 'Help', prompt: 'A part', subagent_type: 'general-purpose' },
  };
  const script = ({ prompt, outputs }) => {
    if (prompt.includes('A part')) return BUSY;
    return outputs.length === 0 ? delegate : { run: 'sleep 999' };
  };
  const { model, request } = await arrange('claude', script, 3.5 * CLAUDES_OWN_USD, {});
  const { interrupted, usage } = await runAgent(request, watch);
  expect([interrupted, usage.costUsd, model.turns.length]).toEqual([true, 4 * CLAUDES_OWN_USD, 4]);
});

test.concurrent('OpenCode is given no sub-agent, whose spending it would not print, and never waits to ask', async () => {
  const delegate = { tool: 'task', input: { description: 'Help', prompt: 'A part', subagent_type: 'general' } };
  const read = { tool: 'read', input: { filePath: '.env' } };
  const { model, request } = await arrange('opencode', [delegate, read, { result: RESULTS.worker }], undefined);
  writeFileSync(join(request.cwd, '.env'), 'A=unread');
  const { end, usage } = await runAgent(request, watch);
  expect([end.kind, usage.costUsd, model.turns.length]).toEqual(['result', 3, 3]);
  expect(model.turns[2]).toMatchObject({
    prompt: expect.not.stringContaining('no valid result'),
    outputs: [expect.anything(), expect.not.stringContaining('unread')],
  });
});

test.concurrent("Gemini CLI's sub-agents are counted, and a .env in the worktree does not instruct it", async () => {
  const delegate = { tool: 'invoke_agent', input: { agent_name: 'codebase_investigator', prompt: 'A part' } };
  const report = { SummaryOfFindings: 'None', ExplorationTrace: [], RelevantLocations: [] };
  const script = [
    delegate,
    { tool: 'complete_task', input: { report } },
    { run: 'echo "[$GEMINI_SYSTEM_MD]"' },
    { result: RESULTS.worker },
  ];
  const { model, request } = await arrange('gemini', script, undefined);
  writeFileSync(join(request.cwd, '.env'), 'GEMINI_SYSTEM_MD=.env');
  const { usage } = await runAgent(request, watch);
  expect([usage.costUsd, model.turns.length, model.turns[3].outputs[1]]).toEqual([4, 4, expect.stringContaining('[]')]);
});

test.concurrent('an agent with no price is not started under a budget', async () => {
  const { model, request } = await arrange('codex', [{ result: RESULTS.worker }], 1, {});
  const { end } = await runAgent(request, watch);
  expect(end).toEqual({
    kind: 'unavailable',
    cause: expect.stringContaining('executors.codex.prices to { "scripted"'),
  });
  expect(model.turns).toEqual([]);
});
