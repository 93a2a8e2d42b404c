import { describeProblem, InputError, messageOf } from '../../../domain/base/errors.js';

export interface Finding {
  topic: string;
  /** A fault keeps a wave from running; a warning does not. */
  status: 'ok' | 'warning' | 'fault';
  /** For a warning or fault, it also says what to do. */
  message: string;
  /** How long it took, for what was tried. */
  seconds?: number;
}

export type Result = Omit<Finding, 'topic'>;

export const ok = (message: string): Result => ({ status: 'ok', message });
export const warning = (message: string): Result => ({ status: 'warning', message });
export const fault = (message: string): Result => ({ status: 'fault', message });

export function faultsOf(error: unknown): Result[] {
  return (error instanceof InputError ? error.problems.map(describeProblem) : [messageOf(error)]).map(fault);
}
