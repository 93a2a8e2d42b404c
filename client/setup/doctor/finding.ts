import { describeProblem, InputError, messageOf } from '../../../domain/base/errors.js';

export interface DoctorFinding {
  topic: string;
  /** A fault keeps a wave from running; a warning does not. */
  status: 'ok' | 'warning' | 'fault';
  /** The message of a warning or fault also says what to do. */
  message: string;
  /** How long a command took, with `--try`. */
  seconds?: number;
}

export type Diagnosis = Omit<DoctorFinding, 'topic'>;

export const ok = (message: string): Diagnosis => ({ status: 'ok', message });
export const warning = (message: string): Diagnosis => ({ status: 'warning', message });
export const fault = (message: string): Diagnosis => ({ status: 'fault', message });

export function faultsOf(error: unknown): Diagnosis[] {
  return (error instanceof InputError ? error.problems.map(describeProblem) : [messageOf(error)]).map(fault);
}
