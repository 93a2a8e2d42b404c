// Node forks to start a program, which costs a test's large process more than a short git takes. A small one does it instead.

import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { helperProcesses } from '../../adapters/processes/helper-process.js';

interface Options {
  cwd?: string;
  /** The whole environment. */
  env: Record<string, string | undefined>;
  input?: Buffer;
}

const ask = helperProcesses(fileURLToPath(new URL('./starter.mjs', import.meta.url)), 30_000);

export async function runApart(program: string, args: string[], { input, ...options }: Options) {
  const { failure, stdout } = await ask(tmpdir(), { program, args, ...options, input: input?.toString('base64') });
  return { failure, stdout: Buffer.from(stdout, 'base64') };
}

/** What the program printed, without the last newline. Throws if it fails. */
export async function outputOf(program: string, args: string[], options: Options) {
  const { failure, stdout } = await runApart(program, args, options);
  if (failure) throw new Error(`${failure}${stdout}`);
  return stdout.toString().replace(/\n$/, '');
}
