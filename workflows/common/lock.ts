import { condition, defineSignal, setHandler } from '@temporalio/workflow';

export const unlockSignal = defineSignal('unlock');

/**
 * A workflow that is a lock for as long as it runs, since Temporal lets only one workflow of an id run at a time. A
 * lane's lock is a child of its wave, and ends with the wave. The lock under which a start checks claims expires by
 * itself.
 */
export async function lock(): Promise<void> {
  let held = true;
  setHandler(unlockSignal, () => {
    held = false;
  });
  await condition(() => !held);
}
