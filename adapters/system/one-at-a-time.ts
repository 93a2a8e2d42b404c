const queues = new Map<string, Promise<unknown>>();

/** Runs the work once all earlier work of the same key in this process has ended. */
export function oneAtATime<T>(key: string, work: () => Promise<T>): Promise<T> {
  const turn = (queues.get(key) ?? Promise.resolve()).then(work);
  const done: Promise<unknown> = Promise.allSettled([turn]).then(() => queues.get(key) === done && queues.delete(key));
  queues.set(key, done);
  return turn;
}
