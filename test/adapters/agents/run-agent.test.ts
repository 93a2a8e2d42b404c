import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { checkExecutor } from '../../../adapters/agents/preflight.js';
import { previewAgent, runAgent } from '../../../adapters/agents/run-agent.js';
import { lastAction, readTranscript } from '../../../adapters/agents/transcript.js';
import { endRuns } from '../../../adapters/processes/end-runs.js';
import { Config } from '../../../domain/config/config.js';
import { clearEnvironment, everythingIn, makeRequest, pidOf, RESULTS, watch, written } from './support.js';

beforeEach(clearEnvironment);

const TOKEN = 'dummy-token-0123456789';
const report = (result = RESULTS.worker) => `echo '${JSON.stringify(result)}' > "$WAVE_RESULT"`;
const custom = (script, overrides = {}, config = {}) =>
  makeRequest('custom', { executors: { custom: { command: ['sh', '-c', script] } }, ...config }, overrides);
const inCwd = (request, name) => readFileSync(join(request.cwd, name), 'utf8');

test('a custom agent gets its brief, task, schema and variables, and reports its cost', async () => {
  const request = custom(
    `cat > brief; cp "$WAVE_TASK" task; cp "$WAVE_SCHEMA" schema; echo $WAVE_ROLE $WAVE_ROW > names; ${report({ outcome: 'done', summary: 'Added it.', costUsd: 0.5 })}`,
    { brief: 'Set the URL to postgres://app:sample@localhost/app' },
  );
  expect(await runAgent(request, watch)).toEqual({
    end: { kind: 'result', result: RESULTS.worker },
    usage: { inputTokens: 0, outputTokens: 0, costUsd: 0.5 },
    conversation: null,
  });
  expect(inCwd(request, 'brief')).toBe(request.brief);
  expect(JSON.parse(inCwd(request, 'task'))).toEqual(request.task);
  expect(JSON.parse(inCwd(request, 'schema')).required).toContain('outcome');
  expect(inCwd(request, 'names')).toBe('worker W1\n');
});

test('callers at once and later get one agent and one outcome', async () => {
  const request = custom(`echo ran >> count; ${report()}`);
  const outcomes = [
    ...(await Promise.all([1, 2, 3].map(() => runAgent(request, watch)))),
    await runAgent(request, watch),
  ];
  expect(outcomes).toEqual(Array(4).fill(outcomes[0]));
  expect(outcomes[0].usage.costUsd).toBeNull();
  expect(inCwd(request, 'count')).toBe('ran\n');
});

test.each([
  ['true', 'custom gave no valid result: there was none'],
  ['echo oops > "$WAVE_RESULT"', 'custom gave no valid result: it is not a JSON object'],
  [report({ outcome: 'nope', summary: '' }), 'custom gave no valid result: outcome: Invalid option'],
  [`${report()}; echo "429 rate limit" >&2; exit 3`, 'custom exited with 3: 429 rate limit'],
  ['kill -9 $$', 'custom was killed 5 times'],
])('`%s` fails, with the cause', async (script, cause) => {
  expect((await runAgent(custom(script), watch)).end).toEqual({
    kind: 'failed',
    cause: expect.stringContaining(cause),
  });
});

test('an agent past its deadline is stalled, and the cause names the setting', async () => {
  const { end } = await runAgent(custom('sleep 999', {}, { budget: { minutes: 0.002 } }), watch);
  expect(end).toEqual({ kind: 'stalled', cause: expect.stringContaining('budget.minutes') });
});

test("a profile's budget replaces the wave's", () => {
  const config = { budget: { turns: 50 } };
  const request = makeRequest('claude', config, { choice: { executor: 'claude', model: 'opus', turns: 7 } });
  expect(previewAgent(request).command.join(' ')).toMatch(/^claude -p .* --model opus --max-turns 7$/);
  expect(existsSync(request.dir)).toBe(false);
});

test('a killed custom agent starts afresh, a new caller attaches to that start, and the transcript only grows', async () => {
  const request = custom(
    `echo "start"; if [ -e first ]; then echo $$ >> second; until [ -e go ]; do sleep 0.02; done; echo last >&2; ${report()}; else echo x > first; sleep 999; fi`,
  );
  const leaving = new AbortController();
  const first = runAgent(request, { ...watch, signal: leaving.signal });
  await vi.waitUntil(() => existsSync(join(request.cwd, 'first')), { timeout: 60_000 });
  await vi.waitUntil(() => lastAction(request.dir), { timeout: 60_000 });
  expect(await readTranscript(request.dir)).toEqual(['start']);
  process.kill(pidOf(join(request.dir, '1'), 'wrapper'), 'SIGKILL');
  await written(join(request.cwd, 'second'));
  leaving.abort();
  await expect(first).rejects.toThrow();

  const second = runAgent(request, watch);
  writeFileSync(join(request.cwd, 'go'), '');

  expect((await second).end.kind).toBe('result');
  expect(inCwd(request, 'second')).toMatch(/^\d+\n$/);
  expect(await readTranscript(request.dir)).toEqual(['start', '--- started again ---', 'start', 'last']);
  expect(await lastAction(request.dir)).toBe('last');
});

test('an agent that was ended is not started again', async () => {
  const request = custom('echo ran >> count; sleep 999');
  const running = runAgent(request, watch);
  await written(join(request.cwd, 'count'));
  await endRuns(request.dir);
  expect((await running).end).toEqual({ kind: 'failed', cause: 'custom was ended before it finished' });
  expect(inCwd(request, 'count')).toBe('ran\n');
});

test('a token that an agent prints or reports is in no file of its run', async () => {
  vi.stubEnv('GITHUB_TOKEN', TOKEN);
  const request = custom(`cat found; printf '{"outcome":"done","summary":"%s"}' "$(cat found)" > "$WAVE_RESULT"`);
  writeFileSync(join(request.cwd, 'found'), TOKEN);
  request.brief = request.task.body = `Use ${TOKEN}`;
  expect((await runAgent(request, watch)).end.result.summary).toBe('[redacted]');
  expect(everythingIn(request.dir)).not.toContain(TOKEN);
});

test('a huge result is shortened, and kept whole in the folder', async () => {
  const whole = { ...RESULTS.worker, summary: 'long '.repeat(50_000) };
  const request = custom('cp big "$WAVE_RESULT"');
  writeFileSync(join(request.cwd, 'big'), `\ufeff${JSON.stringify(whole)}\r\n`);
  expect(JSON.stringify((await runAgent(request, watch)).end.result).length).toBeLessThan(20_000);
  expect(JSON.parse(readFileSync(join(request.dir, 'result.json'), 'utf8'))).toEqual(whole);
});

test("another executor's conversation is not resumed", async () => {
  const resume = { conversation: { executor: 'claude', id: 'x', runDir: '/gone' }, message: 'Go on.' };
  const request = custom(`cat > brief; ${report()}`, { resume });
  expect((await runAgent(request, watch)).conversation).toBeNull();
  expect(inCwd(request, 'brief')).toBe(request.brief);
});

test.each([
  [['src/*.ts', 'src/a.ts (total)'], 'src/a.ts'],
  [['docs/**'], 'docs/W1.placeholder.md'],
  [[], 'W1.placeholder.md'],
])('local writes a placeholder for %j and says so', async (files, path) => {
  const request = makeRequest('local', {});
  request.task.files = files;
  const worker = await runAgent(request, watch);
  const reviewer = await runAgent({ ...request, role: 'reviewer', dir: `${request.dir}-2` }, watch);
  expect(inCwd(request, path)).toContain('Placeholder for W1');
  expect(worker.end.result.summary).toContain('placeholder');
  expect(reviewer.end.result).toMatchObject({ verdict: 'approve', criteria: [{ number: 1, met: 'deferred' }] });
});

test.each([
  [2, 'result', 3],
  [9, 'unavailable', 5],
])('OpenCode that finds its database locked %i times ends as %s', async (locked, kind, starts) => {
  const request = makeRequest('opencode', { executors: { opencode: { command: './opencode' } } });
  const events = [
    { type: 'text', sessionID: 'ses_1', part: { text: JSON.stringify(RESULTS.worker) } },
    { type: 'step_finish', sessionID: 'ses_1', part: { reason: 'stop' } },
  ];
  writeFileSync(join(request.cwd, 'events'), events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  const script = `echo >> count; [ $(wc -l < count) -gt ${locked} ] && exec cat events; echo database is locked; exit 1`;
  writeFileSync(join(request.cwd, 'opencode'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  expect((await runAgent(request, watch)).end.kind).toBe(kind);
  expect(inCwd(request, 'count')).toHaveLength(starts);
});

test('a missing program is unavailable, and the preflight says how to get it', async () => {
  const request = makeRequest('codex', { executors: { codex: { command: './no-codex' } } });
  const remedy = expect.stringMatching(/no-codex.*npm install -g @openai\/codex/);
  expect((await runAgent(request, watch)).end).toEqual({ kind: 'unavailable', cause: remedy });
  expect(await checkExecutor(request.choice, request.config, request.cwd)).toEqual(remedy);
});

test('the preflight finds a program on PATH or in the repository', async () => {
  const { cwd, choice } = custom('');
  const check = (command) =>
    checkExecutor(choice, Config.parse({ executors: { custom: command && { command } } }), cwd);
  writeFileSync(join(cwd, 'agent'), '', { mode: 0o755 });
  writeFileSync(join(cwd, 'plain'), '');
  expect([await check(['sh']), await check(['./agent'])]).toEqual([null, null]);
  expect(await check(['./plain'])).toContain('not an executable file');
  expect(await check(['sh agent'])).toContain('not on PATH');
  expect(await check(undefined)).toContain('executors.custom.command');
});
