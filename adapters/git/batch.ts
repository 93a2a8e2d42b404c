// Several git commands, which one shell runs in one sandbox. A hook could forge where their outputs end, as it could
// anything else that git says there.

import { randomUUID } from 'node:crypto';
import { describeDenials } from '../../domain/config/sandbox/denials.js';
import { blockedBy, cannotStart } from '../processes/sandbox/failures.js';
import type { Policy } from '../processes/sandbox/policy.js';
import type { GitCall, GitCommand, GitFailure, GitResult } from './call.js';
import { dividerLine, gitLine, isAnswer, splitOutput, wordsOfFailure } from './script.js';

export interface GitBatch extends Pick<GitCall, 'dir' | 'env' | 'minutes'> {
  commands: GitCommand[];
  sandbox: Policy;
}

/** The results of the commands up to the first that failed, and that one's failure. */
export interface BatchEnd {
  results: GitResult[];
  failure?: GitFailure;
}

export interface ScriptEnd extends Pick<GitResult, 'stdout' | 'stderr'> {
  timedOut: boolean;
  /** The hosts that the proxy refused. */
  refused?: string[];
}

export const failedWith = (said: string, timedOut = false): BatchEnd => ({ results: [], failure: { said, timedOut } });

/** `runScript` has a shell in the sandbox read the script. */
export async function runBatch(
  { dir, commands, sandbox }: GitBatch,
  runScript: (script: string) => Promise<ScriptEnd>,
): Promise<BatchEnd> {
  const divider = `${randomUUID()}:`;
  const lines = commands.map((command) => {
    const goOn = `case $code in ${[0, ...(command.expect ?? [])].join('|')}) ;; *) exit ;; esac`;
    return `${gitLine(dir, command)}; ${dividerLine(divider)}; ${goOn}\n`;
  });
  const { stdout, stderr, timedOut, refused = [] } = await runScript(lines.join(''));
  if (stderr.startsWith('bwrap: ')) return failedWith(cannotStart(stderr), timedOut);
  const results: GitResult[] = [];
  for (const [index, result] of splitOutput(stdout, stderr, divider).slice(0, commands.length).entries()) {
    if (result.exitCode !== 0) result.stderr += describeDenials(blockedBy(sandbox, refused, result.stderr));
    if (!isAnswer(result, commands[index] as GitCommand))
      return { results, failure: { said: wordsOfFailure(result), timedOut } };
    results.push(result);
  }
  return { results };
}
