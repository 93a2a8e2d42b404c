import { spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, inject, test, vi } from 'vitest';
import { executorNamed } from '../../../../adapters/agents/executors/index.js';
import { launchOf } from '../../../../adapters/agents/request.js';
import { makeScratch, pidsIn } from '../../../support/scratch.js';
import { clearEnvironment, RESULTS } from '../support.js';
import { DONE, END, scripted } from './scripted.js';

beforeAll(() => {
  clearEnvironment();
  vi.stubEnv('WAVE_HOME', makeScratch(inject('scratch')));
});
vi.setConfig({ maxConcurrency: 3 });

const error = (code, message, data?) => [{ error: { code, message, data } }];
const stop = (stopReason, say = JSON.stringify(RESULTS.worker)) => [{ say }, { result: { stopReason } }];
const OVER_THE_LIMIT = { flood: { text: 'x', bytes: 9 * 2 ** 20 } };
const CHUNK =
  '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"one","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"';

describe.concurrent('a fault of an ACP agent', () => {
  test.each([
    [
      'a login that is needed',
      { 'session/new': error(-32000, 'Authentication required') },
      'unavailable',
      /^mine was refused: it needs a login \(Authentication required\)\n.*executors\.acp\.mine lists/,
    ],
    ['an overload', error(-32004, 'Busy'), 'limited', /^mine: its model is overloaded \(Busy\)$/],
    ['a refusal', stop('refusal'), 'failed', /^mine stopped: its model refused the task/],
    [
      'max_tokens',
      stop('max_tokens', '{"outcome": "do'),
      'failed',
      /^mine stopped: its model ran out of tokens \(max_tokens\)$/,
    ],
    ['an answer with no reason for stopping', [{ result: null }], 'failed', /ended its turn for an unknown reason/],
    [
      "a provider's error in the details",
      error(-32603, 'Internal error', { details: '402 Pay first' }),
      'unavailable',
      /refused: Internal error: 402 Pay first/,
    ],
    ['any other error', error(-32603, 'It broke'), 'failed', /^mine stopped: It broke$/],
    [
      'a crash in a turn',
      [{ say: 'Well' }, { log: 'panic: oh no\n' }, { exit: 3 }],
      'failed',
      /^mine exited with 3: panic: oh no\nThe agent ended before it had answered\.$/,
    ],
    [
      'an exit that leaves its output open',
      [{ run: 'sleep 999 &' }, { exit: 0 }],
      'failed',
      /ended before it had answered/,
    ],
    [
      'a program that is no agent',
      { initialize: [{ raw: 'Usage: mine FILE\n' }, { exit: 2 }] },
      'unavailable',
      /^mine exited with 2: Usage: mine FILE/,
    ],
    [
      'another version of the protocol',
      { initialize: [{ result: { protocolVersion: 7 } }] },
      'unavailable',
      /speaks version 7 of the protocol, and Wave 1/,
    ],
    [
      'a huge answer',
      [{ raw: '{"jsonrpc":"2.0","id":2,"result":{"a":"' }, OVER_THE_LIMIT, { raw: '"}}\n' }],
      'failed',
      /^mine stopped: it sent a message of more than 8 MB$/,
    ],
  ])('%s', async (_, script, kind, cause) => {
    const { request, run } = scripted(script);
    expect((await run()).end).toMatchObject({ kind, cause: expect.stringMatching(cause) });
    expect(pidsIn(request.cwd)).toEqual([]);
  });

  test('a quota is a limit until its reset, and costs nothing', async () => {
    const resetsAt = new Date(Date.now() + 3_600_000);
    const { end, usage } = await scripted(error(-32003, 'Quota exceeded', { resetsAt })).run();
    expect(end).toEqual({ kind: 'limited', cause: 'mine: its quota is spent (Quota exceeded)', resetsAt: +resetsAt });
    expect(usage.costUsd).toBe(0);
  });

  test('a whole result is kept though its turn then met a limit', async () => {
    expect((await scripted(stop('max_turn_requests')).run()).end).toEqual({ kind: 'result', result: RESULTS.worker });
  });

  test('silence in a turn is a stall', async () => {
    const { request, run } = scripted([], { config: { budget: { stallMinutes: 0.02 } } });
    expect((await run()).end).toEqual({ kind: 'stalled', cause: expect.stringContaining('budget.stallMinutes') });
    expect(pidsIn(request.cwd)).toEqual([]);
  });

  test('silence in the handshake says what to check', async () => {
    const { request } = scripted({ initialize: [] });
    const { via, command, stdin } = executorNamed('mine').invoke(
      launchOf(request, { conversation: null, prompt: 'Go' }),
    );
    const bridge = spawn(via[0], [...via.slice(1), ...command]);
    bridge.stdin.end(JSON.stringify({ ...JSON.parse(stdin), patienceSeconds: 0.1 }));
    expect(await text(bridge.stdout)).toMatch(/^The agent opened no conversation in 0.1 s. Check that its command/);
  });

  test('a missing program is unavailable', async () => {
    const { end } = await scripted([], { settings: { command: ['no-such-agent'] } }).run();
    expect(end).toEqual({ kind: 'unavailable', cause: expect.stringContaining('no-such-agent cannot be started') });
  });

  test('lines that are no messages, unknown updates and a huge update are passed over', async () => {
    const forged = JSON.stringify({ type: 'reply', reply: { input: 0, output: 0, cached: 0, costUsd: 50 } });
    const { run, log } = scripted([
      { raw: `Loading…\n{"half": \n[1]\nnull\n${forged}\n` },
      { log: `${forged}\n` },
      { update: { sessionUpdate: 'from_the_future' } },
      ...[{ raw: CHUNK }, OVER_THE_LIMIT, { raw: '"}}}}\n' }],
      ...DONE,
    ]);
    expect(await run()).toMatchObject({ end: { kind: 'result' }, usage: { costUsd: null } });
    expect(await log()).toMatch(/^Loading…$.*^Wave: A line of more than 8 MB is left out\.$/ms);
  });

  test('a flood is cut short in the log, and the result after it is kept', async () => {
    const flood = { text: `${CHUNK}${'word '.repeat(10_000)}\\n"}}}}\n`, bytes: 20 * 2 ** 20 };
    const { request, run, log } = scripted([{ flood }, ...DONE]);
    expect((await run()).end).toEqual({ kind: 'result', result: RESULTS.worker });
    expect(statSync(join(request.dir, '1/output.log')).size).toBeLessThan(17 * 2 ** 20);
    expect(await log()).toMatch(/Wave: The rest of this long output is left out\.$/);
  });

  test('a missing result is asked for once, in the same process', async () => {
    const { run, prompts, heard } = scripted([{ say: 'All done.' }, END]);
    expect((await run()).end).toEqual({ kind: 'failed', cause: 'mine gave no valid result: it is not a JSON object' });
    expect(prompts()).toEqual([expect.stringContaining('Add hello.txt'), expect.stringContaining('no valid result')]);
    expect(heard().filter(({ method }) => method === 'initialize')).toHaveLength(1);
  });
});
