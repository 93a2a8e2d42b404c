import { execa } from 'execa';
import { messageOf } from '../../domain/base/errors.js';
import { describeDenials } from '../../domain/config/sandbox/denials.js';
import type { Policy } from '../processes/sandbox/policy.js';
import { blockedBy, cannotStart, contained } from '../processes/sandboxed-run.js';
import type { GitCall, GitFailure, GitResult } from './call.js';

export type ContainedGit = GitCall & { sandbox: Policy };

/** Runs git, with its hooks and filters, inside the sandbox. Only a wrapper process can call this. */
export async function callContainedGit(call: ContainedGit): Promise<GitResult | GitFailure> {
  const { dir, args, env, input, expect, minutes, sandbox } = call;
  const wrapped = await contained(sandbox, ['git', ...args], dir).catch(messageOf);
  if (typeof wrapped === 'string') return { said: cannotStart(wrapped), timedOut: false };
  const [program = '', ...rest] = wrapped.command;
  const options = {
    env,
    extendEnv: false,
    input: input ?? '',
    timeout: Math.ceil(minutes * 60_000),
    reject: false,
    stripFinalNewline: false,
  };
  const { exitCode = null, stdout, stderr, timedOut } = await execa(program, rest, options);
  if (exitCode === 0) return { exitCode, stdout, stderr };
  if (stderr.startsWith('bwrap: ')) return { said: cannotStart(stderr), timedOut };
  const blocked = describeDenials(blockedBy(sandbox, wrapped.refused(), stderr));
  if (exitCode !== null && expect.includes(exitCode)) return { exitCode, stdout, stderr: `${stderr}${blocked}` };
  return { said: `${stderr}${stdout}${blocked}`.trim() || `it exited with ${exitCode}`, timedOut };
}
