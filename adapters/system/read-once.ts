import { AsyncLocalStorage } from 'node:async_hooks';

const readings = new AsyncLocalStorage<Map<string, Promise<unknown>>>();

/** Runs one step of work, which sees the user's settings as they were when it first read them. */
export const asOneStep = <T>(work: () => Promise<T>): Promise<T> => readings.run(new Map(), work);

/** Reads something of the user's that Wave never changes: once in a step, and anew each time outside one. */
export function readOnce<T>(name: string, read: () => Promise<T>): Promise<T> {
  const known = readings.getStore();
  const reading = (known?.get(name) as Promise<T> | undefined) ?? read();
  known?.set(name, reading);
  reading.catch(() => known?.delete(name));
  return reading;
}
