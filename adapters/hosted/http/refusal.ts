import { WaveError } from '../../../domain/base/errors.js';

/** The service understood a request, and refused it. */
export class Refusal extends WaveError {
  constructor(
    message: string,
    readonly status: number,
    /** The cause, in the service's own words. */
    readonly said: string,
  ) {
    super(message);
  }
}

export const isRefusal = (error: unknown, ...statuses: number[]): error is Refusal =>
  error instanceof Refusal && statuses.includes(error.status);

/** For `.catch`: turns a refusal with one of these statuses into null. */
export const nullOn =
  (...statuses: number[]) =>
  (error: unknown): null => {
    if (isRefusal(error, ...statuses)) return null;
    throw error;
  };
