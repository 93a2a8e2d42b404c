import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { executorNamed } from '../../../adapters/agents/executors/index.js';
import { classifyFault } from '../../../domain/agents/faults.js';
import { sumMeters } from '../../../domain/agents/spending.js';

const FIXTURES = new URL('./fixtures/', import.meta.url);
const linesOf = (name) =>
  readFileSync(new URL(`${name}.jsonl`, FIXTURES), 'utf8')
    .trimEnd()
    .split('\n');
const streamOf = (name) => executorNamed(name.split('-')[0]).stream;
const read = (name) => streamOf(name).read(linesOf(name));

const FAULTS = {
  unavailable: /-401/,
  limited: /-(429|500|529|dead)/,
  failed: /-(max-|unknown-session)/,
};

test.each(readdirSync(FIXTURES).map((file) => file.replace('.jsonl', '')))('classifies %s', (name) => {
  const { fault } = read(name);
  expect(fault ? classifyFault(fault, 0).kind : undefined).toBe(Object.keys(FAULTS).find((k) => FAULTS[k].test(name)));
});

test.each([
  ['claude-success', 0.0075],
  ['codex-success', null],
  ['opencode-success', expect.closeTo(0.01125)],
])('reads the answer and usage of %s', (name, costUsd) => {
  const { answer, replies, total, conversation } = read(name);
  expect(typeof answer === 'string' ? JSON.parse(answer) : answer).toMatchObject({ summary: 'added hello.txt' });
  expect(total ?? sumMeters(replies)).toEqual({ input: 3000, cached: 0, output: 150, costUsd });
  expect(conversation).toMatch(/^[\w-]{20,}$/);
});

test.each([
  ['claude', 2000],
  ['codex', 0],
  ['opencode', 2000],
])('a killed %s has a conversation and the tokens that it showed, but no answer', (cli, input) => {
  const { conversation } = read(`${cli}-resumed`);
  expect(read(`${cli}-killed`)).toMatchObject({ conversation, progressed: true, answer: undefined });
  expect(sumMeters(read(`${cli}-killed`).replies).input).toBe(input);
});

test.each(['claude', 'codex', 'opencode'])('%s: warnings and a cut line change nothing', (cli) => {
  const name = `${cli}-success`;
  expect(streamOf(name).read(['a warning', '{"type":"new"}', ...linesOf(name), '{"type":"res'])).toEqual(read(name));
});

test.each([
  ['claude', 'Write: /repo/hello.txt'],
  ['codex', 'add: /repo/hello.txt'],
  ['opencode', 'write: /repo/hello.txt'],
])('tells a person what %s did', (cli, edit) => {
  const told = linesOf(`${cli}-success`).flatMap(streamOf(cli).describe);
  expect(told[0]).toBe(edit);
  expect(told).toContainEqual(expect.stringMatching(/^\$ .*git commit/));
  expect(told).toContain('     1 file changed, 1 insertion(+)');
});

test("one 401 is left to the CLI's token refresh, and a second is a refusal", () => {
  const lines = linesOf('codex-401-retrying');
  expect([4, 5].map((count) => streamOf('codex').isRefused(lines.slice(0, count)))).toEqual([false, true]);
  expect(streamOf('claude').isRefused(linesOf('claude-401').slice(0, 2))).toBe(false);
});

test("takes the reset time from Claude Code's limit event", () => {
  const limit = JSON.stringify({
    type: 'rate_limit_event',
    rate_limit_info: { status: 'rejected', resetsAt: 1795802400 },
  });
  expect(streamOf('claude').read([limit, ...linesOf('claude-429')]).fault.resetsAt).toBe(1795802400_000);
});

test('OpenCode waiting in silence to try again is limited, until it goes on', () => {
  const logged =
    'timestamp=2026-12-25T17:37:22.323Z level=ERROR run=c5626176 message="stream error" providerID=p modelID=m small=false agent=build mode=primary error.error="AI_APICallError: slow down"';
  const { fault } = streamOf('opencode').read([...linesOf('opencode-killed'), logged]);
  expect(classifyFault(fault, 0)).toEqual({ kind: 'limited', cause: 'AI_APICallError: slow down', resetsAt: null });
  expect(streamOf('opencode').read([logged, ...linesOf('opencode-killed')]).fault).toBeNull();
});

test("OpenCode's unknown error is explained from its log", () => {
  const { fault } = streamOf('opencode').read([
    'timestamp=2026-12-25T17:37:52.285Z level=ERROR run=adeb522c message=failed ref=err_400d7813 error="ProviderModelNotFoundError: Model not found: p/zz." cause="…"',
    '{"type":"error","sessionID":"ses_1","error":{"name":"UnknownError","data":{"message":"Unexpected server error."}}}',
  ]);
  expect(classifyFault(fault, 0)).toEqual({ kind: 'unavailable', cause: expect.stringContaining('p/zz') });
});
