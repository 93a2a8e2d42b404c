/** The user's input or request is at fault, and nothing changed. Exit code 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

/** Something that Wave tried failed for a known cause, which trying again at once will not cure. Exit code 1. */
export class WaveError extends Error {
  override name = 'WaveError';
}

/** A service is down, or asks Wave to slow down. Wave waits until the outage is over. */
export class OutageError extends WaveError {
  override name = 'OutageError';

  /** `retryAt` is the time that the service named, in epoch milliseconds. */
  constructor(
    message: string,
    readonly retryAt: number | null = null,
  ) {
    super(message);
  }
}

/** A row's branch holds a commit that Wave did not put there. The row stops at `head-moved`. */
export class HeadMovedError extends WaveError {
  override name = 'HeadMovedError';

  constructor(
    branch: string,
    readonly found: string,
    readonly head: string,
  ) {
    super(`${branch} is at ${found}, but Wave left it at ${head}.`);
  }
}

/** A fault at a place in a user's file. */
export interface Problem {
  file: string;
  line: number | null;
  cause: string;
}

export function describeProblem({ file, line, cause }: Problem): string {
  return `${line === null ? file : `${file}:${line}`}: ${cause}`;
}

/** Every fault of the input at once, so that one round of edits fixes it. */
export class InputError extends UsageError {
  override name = 'InputError';

  constructor(
    readonly problems: Problem[],
    advice: string[] = [],
  ) {
    super([...problems.map(describeProblem), ...advice, 'Nothing was started.'].join('\n'));
  }
}

/** Makes an `InputError` a failure of a running wave, for which "Nothing was started" no longer holds. Others pass. */
export const asWaveError = (error: unknown): unknown =>
  error instanceof InputError ? new WaveError(error.problems.map(describeProblem).join('\n')) : error;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
