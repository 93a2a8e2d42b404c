// What the CLIs' streams leave out, on recorded streams and session files.

import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { executorNamed } from '../../../adapters/agents/executors/index.js';
import { meteringOf } from '../../../adapters/agents/meter.js';
import { makeScratch } from '../../support/scratch.js';

const recorded = (name) => readFileSync(new URL(`./${name}.jsonl`, import.meta.url), 'utf8');
/** A dollar for each recorded reply. */
const TARIFF = { model: null, prices: { default: { input: 1000, output: 0 } } };

function homeWith(files) {
  const home = makeScratch(inject('scratch'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  return home;
}

async function spentBy(cli, output, home, { from = 0, to = Number.POSITIVE_INFINITY, tariff = TARIFF } = {}) {
  const reading = executorNamed(cli).stream.read(output.split('\n'), { home, boundary: home, from, to });
  return (await meteringOf(tariff, reading, 'x'.repeat(400))).own;
}

const [MAIN, SUB_AGENT] = [recorded('sessions/codex-main'), recorded('sessions/codex-sub-agent')];
const THREAD = JSON.parse(MAIN.split('\n')[0]).payload.id;
const MAIN_FILE = `sessions/2026/12/30/rollout-${THREAD}.jsonl`;
const codexOutput = (name) => recorded(`fixtures/codex-${name}`).replace(/(?<="thread_id":")[^"]+/, THREAD);

test.each(['killed', 'success'])("Codex (%s) is counted with its sub-agents, and with nobody else's", async (name) => {
  const home = homeWith({
    [MAIN_FILE]: MAIN,
    'sessions/2026/12/31/rollout-sub.jsonl': SUB_AGENT,
    'sessions/2026/12/31/rollout-other.jsonl': SUB_AGENT.replaceAll(THREAD, 'other').replaceAll('resp-', 'other-'),
  });
  expect(await spentBy('codex', codexOutput(name), home)).toMatchObject({ input: 5000, costUsd: 5 });
});

test("a start of Codex is not charged for its conversation's other starts", async () => {
  const records = MAIN.split('\n').filter((line) => line.includes('token_usage_record'));
  const second = Date.parse(JSON.parse(records[1]).timestamp);
  const spent = await spentBy('codex', codexOutput('killed'), homeWith({ [MAIN_FILE]: MAIN }), {
    from: second,
    to: second,
  });
  expect(spent.costUsd).toBe(1);
});

test('a Codex that writes only running counts is counted by those, each once', async () => {
  const counts = MAIN.replace(/.*token_usage_record.*\n/g, '');
  expect((await spentBy('codex', codexOutput('killed'), homeWith({ [MAIN_FILE]: counts + counts }))).costUsd).toBe(3);
});

test("a link in an agent's home is not followed, and the cost is then unknown", async () => {
  const [elsewhere, home] = [homeWith({ [MAIN_FILE]: MAIN }), homeWith({})];
  symlinkSync(join(elsewhere, 'sessions'), join(home, 'sessions'));
  expect((await spentBy('codex', codexOutput('killed'), home)).costUsd).toBeNull();
});

test('a killed Claude Code is counted by its saved replies, which have their whole output, at listed prices', async () => {
  const output = recorded('fixtures/claude-killed');
  const session = JSON.parse(output.split('\n')[0]).session_id;
  const saved = output.replaceAll('"output_tokens":50', '"output_tokens":900');
  const home = homeWith({
    [`projects/-repo/${session}.jsonl`]: saved,
    [`projects/-repo/${session}/subagents/agent-a.jsonl`]: saved.replaceAll('msg_', 'msg_sub'),
  });
  const spent = await spentBy('claude', output, home, { tariff: { model: 'sonnet' } });
  expect([spent.input, spent.output, spent.costUsd > 0]).toEqual([4000, 3600, true]);
});

test("OpenCode's cost of 0 is no price", async () => {
  const output = recorded('fixtures/opencode-success').replace(/"cost":[\d.]+/g, '"cost":0');
  const costAs = async (model) => (await spentBy('opencode', output, '', { tariff: { model } })).costUsd;
  expect([await costAs('mock/m'), await costAs('openai/gpt-5')]).toEqual([null, expect.closeTo(0.00525, 6)]);
});

test('an OpenCode that is cut off in its first reply is charged for its prompt', async () => {
  const [begun] = recorded('fixtures/opencode-killed').split('\n');
  expect((await spentBy('opencode', begun, '')).costUsd).toBe(0.1);
});

test('the cost of an OpenCode that was allowed a sub-agent is not known in full', async () => {
  const output = recorded('fixtures/opencode-success').replace('"tool":"write"', '"tool":"task"');
  expect(await spentBy('opencode', output, '')).toMatchObject({ costUsd: 3, partial: true });
});
