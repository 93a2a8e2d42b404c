// Runs git where it will start no other program. Such a sandbox has no network, so it needs no proxy and no wrapper.

import { messageOf } from '../../domain/base/errors.js';
import { shellWord } from '../../domain/base/text.js';
import { layoutOf } from '../processes/sandbox/layout.js';
import { bubblewrapCommand } from '../processes/sandbox/linux.js';
import { type BatchEnd, failedWith, type GitBatch, runBatch, type ScriptEnd } from './batch.js';
import { MOST_OUTPUT_BYTES } from './script.js';
import { runInShell } from './shells.js';

async function runScript({ sandbox, env, minutes }: GitBatch, script: string): Promise<ScriptEnd> {
  const variables = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  const command = ['/usr/bin/env', '-i', ...variables, ...bubblewrapCommand(layoutOf(sandbox)), '/bin/sh', '-s'];
  const start = `printf %s ${shellWord(script)} | ${command.map(shellWord).join(' ')} 2>&1 >&3 3>&-`;
  // The sandbox gets pipes of its own. The waiting shell's will carry answers that Wave believes.
  const end = await runInShell(() => `{ ${start} | /bin/cat >&2; } 3>&1 | /bin/cat`, {
    minutes,
    mostBytes: MOST_OUTPUT_BYTES,
  });
  if (end && 'stdout' in end) return { ...end, timedOut: false };
  return { stdout: '', stderr: end?.said ?? '', timedOut: end?.timedOut ?? false };
}

export const callGitAlone = (batch: GitBatch): Promise<BatchEnd> =>
  runBatch(batch, (script) => runScript(batch, script)).catch((error) => failedWith(messageOf(error)));
