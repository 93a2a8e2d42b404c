import { userInfo } from 'node:os';
import { UsageError } from '../../domain/base/errors.js';

/** The runner sets WAVE_RUN for every agent and check. */
export const isInsideRun = (): boolean => Boolean(process.env.WAVE_RUN);

export function refuseInsideRun(): void {
  if (isInsideRun())
    throw new UsageError("That is an operator's to do, and this is an agent's run. Ask in your report instead.");
}

export function operatorName(): string | undefined {
  try {
    return process.env.USER || process.env.LOGNAME || userInfo().username;
  } catch {
    // A container's user may have no name.
    return undefined;
  }
}
