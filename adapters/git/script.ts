// Git commands as lines for a shell. After each command the shell prints a divider to both of its outputs, by which
// the commands' results are told apart.

import { shellWord } from '../../domain/base/text.js';
import type { GitCommand, GitResult } from './call.js';

/** What a sandbox may print. */
export const MOST_OUTPUT_BYTES = 2 ** 28;

function word(text: string): string {
  // A shell would silently drop it.
  if (text.includes('\0')) throw new Error('An argument of git holds a NUL.');
  return shellWord(text);
}

/** One command, in a subshell. A variable that is undefined is unset. */
export function gitLine(dir: string, { args, env = {}, input, inputFile }: GitCommand): string {
  const variables = Object.entries(env)
    .filter(([name]) => /^[a-z_]\w*$/i.test(name))
    .map(([name, value]) => (value === undefined ? `unset ${name}` : `export ${name}=${word(value)}`));
  const steps = [`cd ${word(dir)} || exit 127`, ...variables, ['exec git', ...args.map(word)].join(' ')].join('; ');
  if (!input) return `(${steps}) <${word(inputFile ?? '/dev/null')}`;
  return `printf %b ${word(input.replaceAll('\\', '\\\\').replaceAll('\0', '\\0000'))} | (${steps})`;
}

/** What follows a command's line. It leaves the exit code in `$code`. */
export const dividerLine = (divider: string): string => `code=$?; echo "${divider}$code"; echo ${divider} >&2`;

/** What each command printed, in order. The last entry is what came after them, with an exit code of NaN. */
export function splitOutput(stdout: string, stderr: string, divider: string): GitResult[] {
  const [outputs, errors] = [stdout.split(RegExp(`${divider}(\\d+)\n`)), stderr.split(`${divider}\n`)];
  return Array.from({ length: (outputs.length + 1) / 2 }, (_, index) => ({
    exitCode: Number(outputs[2 * index + 1]),
    stdout: outputs[2 * index] ?? '',
    stderr: errors[index] ?? '',
  }));
}

export const isAnswer = ({ exitCode }: GitResult, { expect = [] }: GitCommand): boolean =>
  exitCode === 0 || expect.includes(exitCode);

/** A shell reports a signal as 128 and its number, and git's own codes end at 129. */
export function wordsOfFailure({ exitCode, stdout, stderr }: GitResult): string {
  if (exitCode > 129 && exitCode < 160) return `it was ended by signal ${exitCode - 128}\n${stderr}`.trim();
  return `${stderr}${stdout}`.trim() || (exitCode ? `it exited with ${exitCode}` : 'it was ended');
}
