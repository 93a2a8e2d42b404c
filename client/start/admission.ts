import { type Client, WorkflowExecutionAlreadyStartedError, type WorkflowHandle } from '@temporalio/client';
import type { Project } from '../../adapters/project/project.js';
import { UsageError, WaveError } from '../../domain/errors.js';
import { admissionId, laneId, projectQueue, waveId } from '../../domain/ids.js';
import { heldLock } from '../../history/locks.js';
import { poll } from '../poll.js';

/** Frees the lock of a command that was killed while it held it. */
const HOLD_SECONDS = 30;

async function tryLock(client: Client, project: string): Promise<WorkflowHandle | null> {
  try {
    return await client.workflow.start('lock', {
      workflowId: admissionId(project),
      taskQueue: projectQueue(project),
      workflowExecutionTimeout: HOLD_SECONDS * 1000,
      staticSummary: 'Held while a wave is created or started',
    });
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return null;
    throw error;
  }
}

/** Lets one command at a time check the claims and the lane, and act on what it saw. */
export async function admitted<T>(client: Client, project: Project, act: () => Promise<T>): Promise<T> {
  const lock = await poll(3 * HOLD_SECONDS, () => tryLock(client, project.name));
  if (!lock) throw new WaveError('Other commands keep starting waves in this project. Try again in a minute.');
  try {
    return await act();
  } finally {
    await Promise.allSettled([lock.signal('unlock')]);
  }
}

export async function requireFreeLane(client: Client, project: Project, lane: string): Promise<void> {
  const holder = (await heldLock(client, laneId(project.name, lane)))?.parentExecution?.workflowId;
  if (!holder) return;
  const name = holder.slice(waveId(project.name, '').length);
  throw new UsageError(
    `Wave ${name} is in flight on lane ${lane}, so this one was not started. Wait with \`wave wait ${name}\`, or choose another lane with --lane.`,
  );
}
