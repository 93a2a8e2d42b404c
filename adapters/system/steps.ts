// A person at a terminal should see what a command is waiting for. Code that may be slow wraps itself in `step`, and
// whoever shows progress wraps the command in `withSteps`. In the Temporal worker nobody listens, and `step` only runs
// the work.

import { AsyncLocalStorage } from 'node:async_hooks';

export interface Step {
  /** What is going on, in words or as the command that runs. */
  what: string;
  /** For a command: the folder of its run, which holds its output. */
  run?: string;
}

/** Told when a step begins. Returns what to call when it ends. */
export type StepListener = (step: Step) => () => void;

const listeners = new AsyncLocalStorage<StepListener>();

export const withSteps = <T>(listener: StepListener, work: () => T): T => listeners.run(listener, work);

/** Like `step`, for work whose own steps would mean nothing to a person. */
export const plainStep = <T>(what: string, work: () => Promise<T>): Promise<T> =>
  step(what, () => withSteps(() => () => {}, work));

export async function step<T>(begun: Step | string, work: () => Promise<T>): Promise<T> {
  const end = listeners.getStore()?.(typeof begun === 'string' ? { what: begun } : begun);
  try {
    return await work();
  } finally {
    end?.();
  }
}
