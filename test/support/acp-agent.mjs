// A scripted agent of the Agent Client Protocol, on no library, so that it can also break the protocol.
// Its argument is a JSON file: for each method, the steps that it takes when that method is called. A list of such lists
// gives one for each call, across starts. Every message that it gets is added to the file of that name with `.heard`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [file] = process.argv.slice(2);
const script = {
  initialize: [{ result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } }],
  'session/new': [{ result: { sessionId: 'one' } }],
  'session/load': [{ result: {} }],
  ...JSON.parse(readFileSync(file, 'utf8')),
};

const write = async (text) => process.stdout.write(text) || once(process.stdout, 'drain');
const lineOf = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const updateOf = (update) => lineOf({ method: 'session/update', params: { sessionId: 'one', update } });
const waiting = new Map();

const STEPS = {
  result: (result, id) => write(lineOf({ id, result })),
  error: (error, id) => write(lineOf({ id, error })),
  update: (update) => write(updateOf(update)),
  say: (text) => write(updateOf({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } })),
  ask: ([method, params]) =>
    new Promise((resolve) => {
      const id = `ask-${waiting.size}`;
      waiting.set(id, resolve);
      void write(lineOf({ id, method, params: { sessionId: 'one', ...params } }));
    }),
  raw: write,
  /** Writes `text` again and again, until `bytes` have gone out. */
  flood: async ({ text, bytes }) => {
    const block = Buffer.from(text.repeat(Math.ceil(2 ** 16 / text.length)));
    for (let sent = 0; sent < bytes; sent += block.length) await write(block);
  },
  log: (text) => process.stderr.write(text),
  save: ([path, text]) => writeFileSync(path, text),
  run: (command) => once(spawn('sh', ['-c', command], { stdio: ['ignore', 'inherit', 'inherit'] }), 'exit'),
  exit: (code) => process.exit(code),
  kill: (signal) => process.kill(process.pid, signal),
};

function stepsFor(method) {
  const steps = script[method] ?? [{ error: { code: -32601, message: 'Method not found' } }];
  if (!Array.isArray(steps[0])) return steps;
  const calls = readFileSync(`${file}.heard`, 'utf8').split(`"method":"${method}"`).length - 1;
  return steps[Math.min(calls, steps.length) - 1];
}

createInterface({ input: process.stdin }).on('line', async (line) => {
  appendFileSync(`${file}.heard`, `${line}\n`);
  const { id, method } = JSON.parse(line);
  if (!method) return waiting.get(id)?.();
  for (const step of stepsFor(method)) for (const [name, value] of Object.entries(step)) await STEPS[name](value, id);
});
