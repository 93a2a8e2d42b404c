/** Starts something at the first call, and gives every later call the same. After a failure, the next call tries again. */
export function onceItWorks<Args extends unknown[], T>(
  start: (...args: Args) => Promise<T>,
): (...args: Args) => Promise<T> {
  let started: Promise<T> | undefined;
  return (...args) => {
    started ??= start(...args).catch((error) => {
      started = undefined;
      throw error;
    });
    return started;
  };
}
