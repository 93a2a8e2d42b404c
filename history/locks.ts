import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type WorkflowExecutionDescription, WorkflowNotFoundError } from '@temporalio/client';

/** The lock's workflow, while it is held. */
export async function heldLock(client: Client, id: string): Promise<WorkflowExecutionDescription | null> {
  try {
    const lock = await client.workflow.getHandle(id).describe();
    return lock.status.name === 'RUNNING' ? lock : null;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return null;
    throw error;
  }
}

export async function awaitUnlocked(client: Client, id: string, signal: AbortSignal): Promise<void> {
  while (await heldLock(client, id)) await sleep(500, undefined, { signal });
}
