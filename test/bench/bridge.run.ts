// The bridge's peak memory while an agent sends it 1 GB, in each of several shapes. Linux only.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test, vi } from 'vitest';
import { DONE, scripted } from '../adapters/agents/acp/scripted.js';
import { makeScratch } from '../support/scratch.js';

const GIGABYTE = 2 ** 30;
const MOST_MB = 200;

const lineOf = (message: object) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const update = (update: object) => lineOf({ method: 'session/update', params: { sessionId: 'one', update } });
const chunk = (text: string) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const output = (text: string) =>
  update({
    sessionUpdate: 'tool_call',
    toolCallId: 'a',
    title: 'A',
    status: 'completed',
    content: [{ type: 'content', content: { type: 'text', text } }],
  });

test.each([
  ['chunks of 1 KB', () => chunk('[a] word\n'.repeat(100))],
  ['one message with no line end', () => chunk('x'.repeat(2 ** 16))],
  ['tool outputs of 7 MB', () => output('word '.repeat(1.4 * 2 ** 20))],
  ['messages of 7 million two-byte characters', () => chunk('слово '.repeat(1.2 * 2 ** 20))],
  ['one line', () => 'x'],
  ['lines that are no JSON', () => `${'no JSON '.repeat(20)}\n`],
])('1 GB as %s', async (name, textOf) => {
  vi.stubEnv('WAVE_HOME', makeScratch(inject('scratch')));
  // The agent's parent is the bridge.
  const measure = { run: 'sleep 1; grep VmHWM /proc/$(ps -o ppid= -p $PPID | tr -d " ")/status > peak' };
  const { request, run } = scripted([{ flood: { text: textOf(), bytes: GIGABYTE } }, { raw: '\n' }, measure, ...DONE]);
  const began = performance.now();

  const { end } = await run();

  const seconds = Math.round((performance.now() - began) / 1000);
  expect(end).toMatchObject({ kind: 'result' });
  const peak = Math.round(Number(/\d+/.exec(readFileSync(join(request.cwd, 'peak'), 'utf8'))) / 1024);
  const log = Math.round(statSync(join(request.dir, '1/output.log')).size / 2 ** 20);
  console.log(`${name}: at most ${peak} MB, ${seconds} s, a log of ${log} MB`);
  expect(peak).toBeLessThan(MOST_MB);
});
