import { homedir } from 'node:os';
import { explainDenials } from '../../domain/sandbox/denials.js';
import type { RunEnd } from '../processes/folder.js';
import { runFile, writeOnce } from '../processes/folder.js';
import { outputTail } from '../processes/output.js';
import type { Orders } from '../processes/program.js';
import { lendLogins } from './logins.js';
import type { Contained, Policy } from './policy.js';

// A wrapper's side of the sandbox.

/** Ends with the run. */
export interface Guard {
  command: string[];
  /** Called now and then while the program runs, and after it. */
  tend(): void;
  /** Records what was blocked, and says how the program itself ended. */
  close(end: RunEnd): Promise<RunEnd>;
}

let isLoaded = false;

/** Its proxy keeps this process alive. */
export const hasSandbox = (): boolean => isLoaded;

export async function contained(policy: Policy, command: string[], cwd: string): Promise<Contained> {
  isLoaded = true;
  return (await import('./runtime.js')).contain(policy, command, cwd);
}

export const cannotStart = (cause: string): string =>
  `the sandbox cannot start, so nothing ran. \`wave doctor\` says more: ${cause}`;

const KILLED = 128 + 9;

export async function guard({ dir, command, cwd }: Orders, policy: Policy): Promise<Guard> {
  const { command: wrapped, refused } = await contained(policy, command, cwd);
  const tend = lendLogins(policy.logins);
  async function close(end: RunEnd): Promise<RunEnd> {
    tend();
    const output = await outputTail(dir, 2 ** 18);
    const blocked = explainDenials(policy, refused(), output, homedir());
    if (blocked.length) writeOnce(runFile(dir, 'blocked'), JSON.stringify(blocked));
    if (end.kind !== 'exited') return end;
    if (end.exitCode === 1 && output.startsWith('bwrap: '))
      return { kind: 'unstartable', cause: cannotStart(output.slice(0, 500)) };
    return end.exitCode === KILLED ? { kind: 'died' } : end;
  }
  return { command: wrapped, tend, close };
}
