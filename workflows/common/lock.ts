import { condition, defineSignal, setHandler } from '@temporalio/workflow';

export const unlockSignal = defineSignal('unlock');

/**
 * Held for as long as it runs: Temporal lets only one workflow of an id run at a time. A lane's is a child of its wave,
 * and ends with it. Another, under which a start checks claims and the lane, expires by itself.
 */
export async function lock(): Promise<void> {
  let held = true;
  setHandler(unlockSignal, () => {
    held = false;
  });
  await condition(() => !held);
}
