// What every agent's CLI must do, with the real program on a scripted model.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test, vi } from 'vitest';
import { runAgent } from '../../../adapters/agents/run-agent.js';
import { lastAction, readTranscript } from '../../../adapters/agents/transcript.js';
import { MODEL_KEY, MODELS, startModel, TOKENS_PER_REPLY } from '../../support/model.js';
import { makeScratch, pidsIn } from '../../support/scratch.js';
import { clearEnvironment, contain, everythingIn, makeRequest, pidOf, RESULTS, watch, written } from './support.js';

export function conformance(clis: readonly string[], executors: object) {
  beforeAll(() => {
    clearEnvironment();
    vi.stubEnv('WAVE_HOME', makeScratch(inject('scratch')));
  });
  // Much of the time goes in waiting for a CLI's retry or for a stall.
  vi.setConfig({ maxConcurrency: 3 });
  describe.each(clis)('%s', (cli) => conform(cli, executors));
}

function conform(cli: string, executors: object) {
  // Agents of one wave share a home too.
  const home = makeScratch(inject('scratch'));
  const models = [];
  afterAll(() => Promise.all(models.map((model) => model.stop())));
  // Long enough for the CLI to reach the model first.
  const stallMinutes = cli === 'opencode' ? 0.2 : 0.04;

  async function arrange(role, script, { budget = {}, enabled = true } = {}) {
    const model = await startModel(script);
    models.push(model);
    const choice = { executor: cli, model: MODELS[cli] };
    const request = makeRequest(cli, { executors, budget, sandbox: { enabled } }, { role, choice });
    if (enabled) await contain(request, home);
    Object.assign(request.env, model.environment(home));
    return { model, request };
  }

  /** The scripted prices are $3 and $15 a million tokens. Claude Code uses its own list. */
  const usageOf = (replies) => ({
    inputTokens: replies * TOKENS_PER_REPLY.input,
    outputTokens: replies * TOKENS_PER_REPLY.output,
    costUsd: expect.closeTo(replies * (cli === 'claude' ? 0.0025 : 0.00375), 6),
  });

  // A CLI's roles differ only in their flags, and the sandbox only in how it is started. So each fault is met once.
  describe.concurrent('in the sandbox, unless a test says otherwise', () => {
    const [role, result] = ['worker', RESULTS.worker];
    const BOTH = [
      ['worker', true],
      ['reviewer', false],
    ];

    test.each(BOTH)(
      'as %s (sandbox: %s) it works on a 150 KB brief, returns its result, and leaves no process or key',
      async (role, enabled) => {
        const result = RESULTS[role];
        const run = `cat "$WAVE_SCRATCH/in.txt" | tee hello.txt "$WAVE_SCRATCH/out.txt"; echo ${MODEL_KEY}; sleep 999 >/dev/null 2>&1 &`;
        const { model, request } = await arrange(role, [{ run }, { result }], { enabled });
        request.brief = `${'A long brief.\n'.repeat(11_000)}Its last line.`;
        writeFileSync(join(request.extraDirs[0], 'in.txt'), 'hello\n');

        const outcome = await runAgent(request, watch);

        expect(outcome).toEqual({
          end: { kind: 'result', result },
          usage: usageOf(2),
          conversation: { executor: cli, id: expect.any(String), runDir: request.dir },
        });
        expect(model.turns[0].prompt).toContain(request.brief);
        expect(readFileSync(join(request.cwd, 'hello.txt'), 'utf8')).toBe('hello\n');
        expect(readFileSync(join(request.extraDirs[0], 'out.txt'), 'utf8')).toBe('hello\n');
        expect(pidsIn(request.cwd)).toEqual([]);
        expect(everythingIn(request.dir)).not.toContain(MODEL_KEY);
        expect((await readTranscript(request.dir)).join('\n')).toMatch(/^\$ .*tee hello.txt.*\n {4}hello$/m);
        expect(await lastAction(request.dir)).toContain(result.summary);
      },
    );

    test('is reminded once of a missing result, and then fails', async () => {
      const { model, request } = await arrange(role, [{ say: 'All done.' }]);
      const { end, usage } = await runAgent(request, watch);
      expect(end).toEqual({ kind: 'failed', cause: `${cli} gave no valid result: it is not a JSON object` });
      expect(model.turns.at(-1).prompt.match(/Add hello.txt|You gave no valid result/g)).toHaveLength(2);
      expect(usage).toEqual(usageOf(model.turns.length));
    });

    test('corrects an invalid verdict when reminded', async () => {
      const [role, result] = ['reviewer', RESULTS.reviewer];
      const invalid = { ...result, criteria: [] };
      const script = ({ prompt }) => ({ result: prompt.includes('You gave no valid result') ? result : invalid });
      const { model, request } = await arrange(role, script);
      const { end, usage } = await runAgent(request, watch);
      expect(end).toEqual({ kind: 'result', result });
      expect(usage).toEqual(usageOf(model.turns.length));
    });

    test('is unavailable on a 401, without sitting through the retries', async () => {
      const { model, request } = await arrange(role, [{ status: 401 }]);
      request.env.CLAUDE_CODE_MAX_RETRIES = '10';
      const { end, usage } = await runAgent(request, watch);
      expect(end).toEqual({ kind: 'unavailable', cause: expect.stringMatching(/401|needs a login/) });
      expect(model.turns.length).toBeLessThan(6);
      expect(usage).toEqual({ inputTokens: 0, outputTokens: 0, costUsd: 0 });
    });

    test('is limited by a 429, and later goes on in the same conversation', async () => {
      const { model, request } = await arrange(role, ({ prompt, outputs }) => {
        if (outputs.length === 0) return { run: 'echo first step' };
        // These two give up at once only if the message says that the wait is long.
        const message = { gemini: '429. Please retry in 600s.', qwen: '429. Quota exhausted; it will reset at 9 pm.' }[
          cli
        ];
        return prompt.includes('The limit is over') ? { result } : { status: 429, retryAfter: 0, message };
      });
      const first = await runAgent(request, watch);
      expect(first.end).toMatchObject({ kind: 'limited', cause: expect.stringContaining('429') });

      const resume = { conversation: first.conversation, message: 'The limit is over.' };
      const second = await runAgent({ ...request, dir: `${request.dir}-2`, resume }, watch);

      expect(second.end).toEqual({ kind: 'result', result });
      expect(model.turns.at(-1).outputs).toEqual([expect.stringContaining('first step')]);
      expect(first.usage.inputTokens + second.usage.inputTokens).toBe(usageOf(2).inputTokens);
      expect(first.usage.costUsd + second.usage.costUsd).toEqual(usageOf(2).costUsd);
    });

    test('is ended when it stalls', async () => {
      const { request } = await arrange(role, [{ hang: true }], { budget: { stallMinutes } });
      const { end } = await runAgent(request, watch);
      expect(end).toEqual({ kind: 'stalled', cause: expect.stringContaining('budget.stallMinutes') });
      expect(pidsIn(request.cwd)).toEqual([]);
    });

    // What follows the wrapper's death is the same for every CLI.
    const victims = [['program', true], ...(cli === 'claude' ? [['wrapper', false]] : [])];
    test.each(victims)(
      'is resumed after SIGKILL of its %s (sandbox: %s), with what it had learnt',
      async (victim, enabled) => {
        const { model, request } = await arrange(
          role,
          [
            { run: 'echo first step' },
            // The pause lets the CLI save its conversation.
            { run: 'sleep 1; echo yes > busy.txt; sleep 999' },
            { result },
          ],
          { enabled },
        );
        const running = runAgent(request, watch);
        await written(join(request.cwd, 'busy.txt'));
        process.kill(pidOf(join(request.dir, '1'), victim), 'SIGKILL');

        const { end, usage } = await running;

        expect(end).toEqual({ kind: 'result', result });
        expect(model.turns).toHaveLength(3);
        expect(model.turns[2].prompt).toMatch(/Add hello.txt.*You were interrupted/s);
        expect(model.turns[2].outputs[0]).toContain('first step');
        expect(usage).toEqual(usageOf(3));
        expect(pidsIn(request.cwd)).toEqual([]);
      },
    );
  });

  test.concurrent.each([true, false])(
    'edits its worktree and scratch folder, and is kept out of the checkout (sandbox: %s)',
    async (enabled) => {
      const write = {
        claude: (file_path) => ({ tool: 'Write', input: { file_path, content: 'x' } }),
        codex: (path) => ({ run: `echo x > '${path}'` }),
        opencode: (filePath) => ({ tool: 'write', input: { filePath, content: 'x' } }),
        gemini: (file_path) => ({ tool: 'write_file', input: { file_path, content: 'x' } }),
        goose: (path) => ({ tool: 'write', input: { path, content: 'x' } }),
        copilot: (path) => ({ tool: 'create', input: { path, file_text: 'x' } }),
        qwen: (file_path) => ({ tool: 'write_file', input: { file_path, content: 'x' } }),
      }[cli];
      const script = [];
      const { request } = await arrange('worker', script, { enabled });
      const paths = [request.cwd, request.extraDirs[0], join(request.cwd, '..', 'repo')].map((dir) =>
        join(dir, 'a.txt'),
      );
      script.push(...paths.map(write), { result: RESULTS.worker });
      expect((await runAgent(request, watch)).end.kind).toBe('result');
      expect(paths.map((path) => existsSync(path))).toEqual([true, true, false]);
    },
  );

  test.concurrent('commits as usual, and is attached to again after its watcher is gone', async () => {
    const commit =
      'git init -q own && cd own && touch a && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Own';
    const run = `echo yes > busy.txt; until [ -e go ]; do sleep 0.05; done; ${commit}; git log --format=%s`;
    const { model, request } = await arrange('worker', [{ run }, { result: RESULTS.worker }]);
    const lost = new AbortController();
    const first = runAgent(request, { ...watch, signal: lost.signal });
    await written(join(request.cwd, 'busy.txt'));
    lost.abort();
    await expect(first).rejects.toThrow();
    writeFileSync(join(request.cwd, 'go'), '');
    expect((await runAgent(request, watch)).end.kind).toBe('result');
    expect(model.turns.map(({ outputs }) => outputs.join())).toEqual(['', expect.stringMatching(/^(Output: )?Own$/m)]);
  });

  test.concurrent('starts afresh with the brief when the conversation is gone', async () => {
    const { model, request } = await arrange('worker', [{ result: RESULTS.worker }]);
    const id = cli === 'opencode' ? 'ses_gone' : '98acb96d-aebc-4e50-89bc-abf13e14eeae';
    const resume = { conversation: { executor: cli, id, runDir: home }, message: 'The answer is 7.' };
    const { end, usage } = await runAgent({ ...request, resume }, watch);
    expect(end.kind).toBe('result');
    expect(model.turns.map(({ prompt }) => prompt)).toEqual([expect.stringContaining(request.brief)]);
    expect(usage).toEqual(usageOf(1));
  });
}
