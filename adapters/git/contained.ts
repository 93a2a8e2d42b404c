// Runs git, with its hooks and filters, inside the sandbox. One shell runs several commands, and prints a line after
// each by which their outputs are told apart. A hook could forge that line, as it could anything else that git says there.

import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../domain/base/errors.js';
import { shellWord } from '../../domain/base/text.js';
import { describeDenials } from '../../domain/config/sandbox/denials.js';
import type { Contained, Policy } from '../processes/sandbox/policy.js';
import { blockedBy, cannotStart, contained } from '../processes/sandboxed-run.js';
import type { GitCall, GitCommand, GitFailure, GitResult } from './call.js';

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

function lineOf({ args, env = {}, input = '', expect = [] }: GitCommand, divider: string): string {
  const variables = Object.entries(env).map(([name, value = '']) => `${name}=${shellWord(value)}`);
  const git = [...variables, 'git', ...args.map(shellWord)].join(' ');
  // No word of a shell can hold a NUL.
  const escaped = input.replaceAll('\\', '\\\\').replaceAll('\0', '\\0000');
  return `${input ? `printf %b ${shellWord(escaped)} | ${git}` : `${git} </dev/null`}
code=$?; echo "${divider}$code"; echo ${divider} >&2; case $code in ${[0, ...expect].join('|')}) ;; *) exit ;; esac\n`;
}

function runScript(
  { command: [program = '', ...args], env: added }: Contained,
  { env, minutes }: ContainedGit,
  script: string,
): Promise<{ stdout: string; stderr: string; timedOut: boolean }> {
  const timeout = Math.ceil(minutes * 60_000);
  return new Promise((resolve) => {
    const options = { env: { ...env, ...added }, timeout, maxBuffer: MOST_OUTPUT_BYTES };
    execFile(program, args, options, (error, stdout, stderr) => resolve({ stdout, stderr, timedOut: !!error?.killed }))
      .stdin?.on('error', () => {})
      .end(script);
  });
}

/** Only a wrapper process can call this. */
export async function callContainedGit(call: ContainedGit): Promise<ContainedEnd> {
  const { dir, commands, sandbox } = call;
  const wrapped = await contained(sandbox, ['/bin/sh', '-s'], dir).catch(messageOf);
  if (typeof wrapped === 'string') return { results: [], failure: { said: cannotStart(wrapped), timedOut: false } };
  const divider = `${randomUUID()}:`;
  const script = commands.map((command) => lineOf(command, divider)).join('');
  const { timedOut, ...printed } = await runScript(wrapped, call, script);
  const [outputs, errors] = [printed.stdout.split(RegExp(`${divider}(\\d+)\n`)), printed.stderr.split(`${divider}\n`)];

  const results: GitResult[] = [];
  for (const [index, { expect = [] }] of commands.entries()) {
    const [stdout = '', code] = outputs.slice(2 * index);
    const [exitCode, stderr] = [Number(code), errors[index] ?? ''];
    const blocked = exitCode === 0 ? '' : describeDenials(blockedBy(sandbox, wrapped.refused(), stderr));
    if (![0, ...expect].includes(exitCode)) {
      const said = `${stderr}${stdout}${blocked}`.trim() || `it exited with ${code ?? null}`;
      return { results, failure: { said: stderr.startsWith('bwrap: ') ? cannotStart(stderr) : said, timedOut } };
    }
    results.push({ exitCode, stdout, stderr: `${stderr}${blocked}` });
  }
  return { results };
}
