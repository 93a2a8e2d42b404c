import { openProject, type Project } from '../../adapters/project/project.js';
import { UsageError } from '../../domain/errors.js';
import { printable } from '../../domain/text.js';

/** Progress goes to stderr, so that stdout holds the result alone. */
export function progress(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export async function currentProject(): Promise<Project> {
  const project = await openProject();
  for (const warning of project.warnings) progress(`Warning: ${warning}`);
  return project;
}

export const isInteractive = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** `flag` is the one that answers this question in a script. */
export async function confirm(question: string, flag = '--yes'): Promise<boolean> {
  if (!isInteractive()) throw new UsageError(`There is no terminal to ask "${question}". Pass ${flag} to say yes.`);
  const prompts = await import('@clack/prompts');
  return (await prompts.confirm({ message: printable(question), output: process.stderr })) === true;
}

/** Runs the work with a signal that Ctrl-C aborts. A second Ctrl-C ends the process. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interrupt = new AbortController();
  const abort = (): void => interrupt.abort();
  process.once('SIGINT', abort);
  try {
    return await work(interrupt.signal);
  } finally {
    process.off('SIGINT', abort);
  }
}
