import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, vi } from 'vitest';
import { runAgent } from '../../../adapters/agents/run-agent.js';
import { isBuiltIn, isCli } from '../../../domain/config/descriptors/clis.js';
import { makeScratch } from '../../support/scratch.js';
import { clearEnvironment, contain, makeRequest, watch } from '../agents/support.js';

/** Makes this process a user whose home has these files. A text that begins with #! is a program. */
export function becomeUser(files: Record<string, string | object> = {}) {
  const home = join(makeScratch(inject('scratch')), 'user');
  clearEnvironment();
  vi.stubEnv('HOME', home);
  mkdirSync(home);
  const write = (name: string, content: string | object) => {
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o600 });
    return join(home, name);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return { home, write };
}

/** Runs an agent in the default sandbox. */
export async function runContained(executor: string, config: object, { env = {}, model = null } = {}) {
  const request = makeRequest(executor, { sandbox: {}, ...config }, { choice: { executor, model } });
  await contain(request, join(request.cwd, '..'));
  Object.assign(request.env, env);
  return { request, ...(await runAgent(request, watch)) };
}

/** What a script prints when it stands in for that executor's program. */
export async function seenBy(executor: string, home, script: string, { keys = {}, sandbox = {}, model = null } = {}) {
  const program = home.write('my agent/run', `#!/bin/sh\n(${script}) > "$WAVE_SCRATCH/seen" 2>&1\nexit 3`);
  const settings = { [executor]: { command: isCli(executor) ? program : ['sh', program], ...keys } };
  const executors = isBuiltIn(executor) ? settings : { acp: settings };
  const { request, end } = await runContained(executor, { executors, sandbox }, { model });
  expect(end.cause).toContain('exited with 3');
  return readFileSync(join(request.extraDirs[0], 'seen'), 'utf8');
}
export const marks = (text: string, kind: string) =>
  [...new Set(text.match(new RegExp(`(?<=${kind}-)[a-z]+`, 'g')))].sort();
