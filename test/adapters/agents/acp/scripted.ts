import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inject } from 'vitest';
import { runAgent } from '../../../../adapters/agents/run-agent.js';
import { readTranscript } from '../../../../adapters/agents/transcript.js';
import { makeRequest, RESULTS, watch } from '../support.js';

const SCRIPTED_AGENT = fileURLToPath(new URL('../../../support/acp-agent.mjs', import.meta.url));

/** Runs for one checkout share a wrapper, which saves starting one for each. */
const root = inject('scratch');

export const END = { result: { stopReason: 'end_turn' } };
export const DONE = [{ say: JSON.stringify(RESULTS.worker) }, END];
export const call = (toolCallId, fields = {}) => ({
  update: { sessionUpdate: 'tool_call', toolCallId, title: toolCallId, ...fields },
});

/** A request for the scripted agent, under the name "mine". A list for `script` is what it does on each prompt. */
export function scripted(script, { settings = {}, config = {}, ...overrides } = {}) {
  const request = makeRequest('mine', config, { root, ...overrides });
  const file = join(request.extraDirs[0], 'script.json');
  request.config.executors.acp = { mine: { command: [process.execPath, SCRIPTED_AGENT, file], ...settings } };
  const given = typeof script === 'function' ? script(request) : script;
  writeFileSync(file, JSON.stringify(Array.isArray(given) ? { 'session/prompt': given } : given));
  const heard = () =>
    readFileSync(`${file}.heard`, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return {
    request,
    heard,
    prompts: () => heard().flatMap(({ method, params }) => (method === 'session/prompt' ? params.prompt[0].text : [])),
    run: (more = {}) => runAgent({ ...request, ...more }, watch),
    /** A later run, which continues the conversation of `earlier`. */
    resume: ({ conversation }, more = {}) =>
      runAgent(
        { ...request, dir: `${conversation.runDir}-2`, resume: { conversation, message: 'Use 7.' }, ...more },
        watch,
      ),
    log: async (dir = request.dir) => (await readTranscript(dir)).join('\n'),
  };
}
