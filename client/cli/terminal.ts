import { AsyncLocalStorage } from 'node:async_hooks';
import type { Writable } from 'node:stream';
import type { Project } from '../../adapters/project/project.js';
import { UsageError, WaveError } from '../../domain/base/errors.js';
import { printable } from '../../domain/base/text.js';

/** Where a command prints, asks and hears Ctrl-C. `process` fits this type. */
export interface Terminal {
  stdin: { isTTY?: boolean };
  stdout: Writable;
  stderr: Writable & { isTTY?: boolean; rows?: number; columns?: number };
  once(event: 'SIGINT', listener: () => void): unknown;
  off(event: 'SIGINT', listener: () => void): unknown;
}

const current = new AsyncLocalStorage<Terminal>();

/** Gives a command its terminal. Commands that run at once in one process each keep their own. */
export const withTerminal = <T>(given: Terminal, command: () => T): T => current.run(given, command);

/** The running command's terminal. */
export const terminal = (): Terminal => current.getStore() ?? process;

/** Lines at the foot of the terminal that are redrawn, and must make way for all else. */
interface Overlay {
  isHidden: boolean;
  erase(): void;
}

const overlays = new AsyncLocalStorage<Overlay>();

export const withOverlay = <T>(overlay: Overlay, work: () => T): T => overlays.run(overlay, work);

/** Progress goes to stderr, so that stdout holds the result alone. */
export function progress(text: string): void {
  overlays.getStore()?.erase();
  terminal().stderr.write(`${printable(text)}\n`);
}

// These import late, because `wave --help` loads this file and opens no project.

async function openWithWarnings(root: string): Promise<Project> {
  const project = await (await import('../../adapters/project/project.js')).openProject(root);
  for (const warning of project.warnings) progress(`Warning: ${warning}`);
  return project;
}

/** The project for a command that plans or starts work. */
export async function currentProject(): Promise<Project> {
  return openWithWarnings(await (await import('../session/checkout.js')).currentCheckout());
}

/** The project for a command that reads or steers waves, which may be those of another git worktree. */
export async function projectWithWaves(): Promise<Project> {
  const { checkoutWithWaves, currentCheckout } = await import('../session/checkout.js');
  const own = await currentCheckout();
  const root = await checkoutWithWaves(own);
  if (root !== own) progress(`This git worktree has had no wave, so this is about those of ${root}.`);
  return openWithWarnings(root);
}

export const isInteractive = (): boolean => Boolean(terminal().stdin.isTTY && terminal().stderr.isTTY);

/** `flag` is the one that answers this question in a script. */
export async function confirm(question: string, flag = '--yes'): Promise<boolean> {
  if (!isInteractive()) throw new UsageError(`There is no terminal to ask "${question}". Pass ${flag} to say yes.`);
  const prompts = await import('@clack/prompts');
  const overlay = overlays.getStore();
  if (overlay) overlay.isHidden = true;
  overlay?.erase();
  const answer = await prompts.confirm({ message: printable(question), output: terminal().stderr });
  if (overlay) overlay.isHidden = false;
  return answer === true;
}

/** Ctrl-C has called a command off. */
export class InterruptedError extends WaveError {}

/** Runs the work with a signal that Ctrl-C aborts. A second Ctrl-C ends the process. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interrupt = new AbortController();
  const abort = (): void => interrupt.abort();
  terminal().once('SIGINT', abort);
  try {
    return await work(interrupt.signal);
  } finally {
    terminal().off('SIGINT', abort);
  }
}
