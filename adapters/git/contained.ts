// Runs git with its hooks and filters, in a sandbox that has the proxy. Only a wrapper process can do that.

import { execFile } from 'node:child_process';
import { messageOf } from '../../domain/base/errors.js';
import { cannotStart } from '../processes/sandbox/failures.js';
import type { Contained } from '../processes/sandbox/policy.js';
import { contained } from '../processes/sandboxed-run.js';
import { type BatchEnd, failedWith, type GitBatch, runBatch, type ScriptEnd } from './batch.js';
import { MOST_OUTPUT_BYTES } from './script.js';

function runScript(
  { command: [program = '', ...args], env: added, refused }: Contained,
  { env, minutes }: GitBatch,
  script: string,
): Promise<ScriptEnd> {
  const timeout = Math.ceil(minutes * 60_000);
  return new Promise((resolve, reject) => {
    const options = { env: { ...env, ...added }, timeout, maxBuffer: MOST_OUTPUT_BYTES };
    // A code in words is Node's own: the program did not start, or printed too much.
    execFile(program, args, options, (error, stdout, stderr) =>
      typeof error?.code === 'string'
        ? reject(error)
        : resolve({ stdout, stderr, timedOut: !!error?.killed, refused: refused() }),
    )
      .stdin?.on('error', () => {})
      .end(script);
  });
}

export async function callContainedGit(batch: GitBatch): Promise<BatchEnd> {
  const wrapped = await contained(batch.sandbox, ['/bin/sh', '-s'], batch.dir).catch(messageOf);
  if (typeof wrapped === 'string') return failedWith(cannotStart(wrapped));
  return runBatch(batch, (script) => runScript(wrapped, batch, script)).catch((error) => failedWith(messageOf(error)));
}
