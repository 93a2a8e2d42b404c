// Runs git, with its hooks and filters, inside the sandbox. One shell runs several commands. A hook could forge where
// their outputs end, as it could anything else that git says there.

import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../domain/base/errors.js';
import { describeDenials } from '../../domain/config/sandbox/denials.js';
import type { Contained, Policy } from '../processes/sandbox/policy.js';
import { blockedBy, cannotStart, contained } from '../processes/sandboxed-run.js';
import type { GitCall, GitCommand, GitFailure, GitResult } from './call.js';
import { dividerLine, gitLine, isAnswer, splitOutput, wordsOfFailure } from './script.js';

export interface ContainedGit extends Pick<GitCall, 'dir' | 'env' | 'minutes'> {
  commands: GitCommand[];
  sandbox: Policy;
}

/** The results of the commands up to the first that failed, and that one's failure. */
export interface ContainedEnd {
  results: GitResult[];
  failure?: GitFailure;
}

const MOST_OUTPUT_BYTES = 2 ** 28;

function runScript(
  { command: [program = '', ...args], env: added }: Contained,
  { env, minutes }: ContainedGit,
  script: string,
): Promise<{ stdout: string; stderr: string; timedOut: boolean }> {
  const timeout = Math.ceil(minutes * 60_000);
  return new Promise((resolve, reject) => {
    const options = { env: { ...env, ...added }, timeout, maxBuffer: MOST_OUTPUT_BYTES };
    // A code in words is Node's own: the program did not start, or printed too much.
    execFile(program, args, options, (error, stdout, stderr) =>
      typeof error?.code === 'string' ? reject(error) : resolve({ stdout, stderr, timedOut: !!error?.killed }),
    )
      .stdin?.on('error', () => {})
      .end(script);
  });
}

const failedWith = (said: string, timedOut = false): ContainedEnd => ({ results: [], failure: { said, timedOut } });

async function runCommands(call: ContainedGit): Promise<ContainedEnd> {
  const { dir, commands, sandbox } = call;
  const wrapped = await contained(sandbox, ['/bin/sh', '-s'], dir).catch(messageOf);
  if (typeof wrapped === 'string') return failedWith(cannotStart(wrapped));
  const divider = `${randomUUID()}:`;
  const lines = commands.map((command) => {
    const goOn = `case $code in ${[0, ...(command.expect ?? [])].join('|')}) ;; *) exit ;; esac`;
    return `${gitLine(dir, command)}; ${dividerLine(divider)}; ${goOn}\n`;
  });
  const { stdout, stderr, timedOut } = await runScript(wrapped, call, lines.join(''));
  if (stderr.startsWith('bwrap: ')) return failedWith(cannotStart(stderr), timedOut);
  const results: GitResult[] = [];
  for (const [index, result] of splitOutput(stdout, stderr, divider).slice(0, commands.length).entries()) {
    if (result.exitCode !== 0) result.stderr += describeDenials(blockedBy(sandbox, wrapped.refused(), result.stderr));
    if (!isAnswer(result, commands[index] as GitCommand))
      return { results, failure: { said: wordsOfFailure(result), timedOut } };
    results.push(result);
  }
  return { results };
}

/** Only a wrapper process can call this. */
export const callContainedGit = (call: ContainedGit): Promise<ContainedEnd> =>
  runCommands(call).catch((error) => failedWith(messageOf(error)));
