import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { costOfTotal } from '../../../adapters/agents/meter.js';
import { whyUnlimited } from '../../../adapters/agents/preflight.js';
import { costOfReply } from '../../../adapters/agents/prices.js';
import { Config } from '../../../domain/config/config.js';
import { makeScratch } from '../../support/scratch.js';

const reply = (fields = {}) => ({ input: 100_000, cached: 0, output: 10_000, costUsd: null, ...fields });
const listed = (model, fields?) => costOfReply({ model }, reply(fields));

// Claude Sonnet 4.5 costs $3 and $15 a million tokens, and $6 and $22.50 in a request of over 200,000.
test.each([
  ['a plain reply', 'claude-sonnet-4-5', {}, 0.45],
  ['cache reads', 'claude-sonnet-4-5', { cached: 100_000 }, 0.18],
  ['cache writes', 'claude-sonnet-4-5', { written: 100_000 }, 0.525],
  ['cache writes for an hour', 'claude-sonnet-4-5', { written: 100_000, writtenForAnHour: 100_000 }, 0.75],
  ['a long request', 'claude-sonnet-4-5', { input: 300_000 }, 2.025],
  ["OpenCode's provider/model", 'anthropic/claude-sonnet-4-5', {}, 0.45],
  ["a router's", 'openrouter/anthropic/claude-sonnet-4.5', {}, 0.45],
  ["a gateway's", 'gateway/gpt-5', {}, 0.225],
  ["Bedrock's name", 'us.anthropic.claude-sonnet-4-5-20250929-v1:0', {}, 0.495],
  ['the model that answered', null, { model: 'gpt-5' }, 0.225],
  ["the CLI's own figure", 'gpt-5', { costUsd: 7 }, 7],
])('prices %s', async (_, model, fields, usd) => {
  expect(await listed(model, fields)).toBeCloseTo(usd, 6);
});

test('an alias, and a Claude model that is newer than the table, cost what the latest of their family does', async () => {
  const sonnet = await listed('sonnet');
  expect(await Promise.all(['sonnet[1m]', 'claude-sonnet-99'].map((name) => listed(name)))).toEqual([sonnet, sonnet]);
  expect([await listed('haiku'), await listed('opus')].map((usd) => Math.sign(usd - sonnet))).toEqual([-1, 1]);
});

test.each([null, 'scripted', 'ollama/my-own', 'constructor'])('%s has no price, and is not free', async (model) => {
  expect(await costOfReply({ model, prices: {} }, reply())).toBeNull();
});

test("the user's price outranks the table and the CLI, under either of the model's names", async () => {
  const price = { input: 10, cachedInput: 1, output: 100 };
  const used = reply({ model: 'gpt-5', input: 3e6, cached: 2e6, output: 1e6, costUsd: 7 });
  for (const key of ['gpt-5', 'default'])
    expect(await costOfReply({ model: null, prices: { [key]: price } }, used)).toBe(112);
});

test('many short requests are not priced as one long one', async () => {
  expect(await costOfTotal({ model: 'claude-sonnet-4-5' }, {}, reply({ input: 1e6 }))).toBeCloseTo(3.15, 6);
});

describe('before a start under a budget', () => {
  const home = makeScratch(inject('scratch'));
  writeFileSync(join(home, 'config.toml'), 'model = "gpt-5"\n');
  writeFileSync(join(home, 'own.config.toml'), 'model = "my-own"\n');
  const why = (executor, model, keys, CODEX_HOME = join(home, 'none')) =>
    whyUnlimited({ executor, model }, Config.parse({ executors: { [executor]: keys } }), { CODEX_HOME });

  test.each([
    ['claude', null, {}],
    ['claude', 'opus', {}],
    ['codex', 'gpt-5', {}],
    ['codex', null, {}, home],
    ['codex', null, { config: ['model="gpt-5"'] }],
    ['codex', null, { args: ['--oss', '-m', 'gpt-5'] }],
    ['codex', null, { prices: { default: { input: 1, output: 1 } } }],
    ['opencode', 'ollama/my-own', { prices: { 'ollama/my-own': { input: 0, output: 0 } } }],
    ['gemini', null, {}],
    ['goose', 'my-own', {}],
    ['cursor', null, { prices: { default: { input: 0, output: 0 } } }],
    ['custom', null, { command: ['true'] }],
  ])('%s with the model %s and %j passes', async (executor, model, keys, codexHome?) => {
    expect(await why(executor, model, keys, codexHome)).toBeNull();
  });

  test.each([
    ['claude', 'my-own', {}, 'executors.claude.prices to { "my-own":'],
    ['codex', null, {}, 'executors.codex.prices to { "default":'],
    ['codex', null, { profileName: 'own' }, 'executors.codex.prices to { "my-own":', home],
    ['codex', 'gpt-5', { ephemeral: true }, '"ephemeral"'],
    ['opencode', 'ollama/my-own', {}, 'executors.opencode.prices to { "ollama/my-own":'],
    ['gemini', 'my-own', {}, 'executors.gemini.prices to { "my-own":'],
    ['cursor', 'gpt-5', {}, 'Cursor does not say what it spends'],
    ['opencode', null, {}, 'executors.opencode.model'],
    ['opencode', 'openai/gpt-5', { attach: 'http://localhost:4096' }, '"attach"'],
  ])('%s with the model %s and %j is refused', async (executor, model, keys, remedy, codexHome?) => {
    expect(await why(executor, model, keys, codexHome)).toContain(remedy);
  });
});
