import { type Client, WorkflowExecutionAlreadyStartedError, type WorkflowHandle } from '@temporalio/client';
import type { Project } from '../../adapters/project/project.js';
import { ownQueue } from '../../adapters/system/build.js';
import { UsageError, WaveError } from '../../domain/base/errors.js';
import { admissionId } from '../../domain/base/ids.js';
import { laneHolder } from '../../history/waves/registry.js';
import { poll } from '../session/poll.js';

/** Frees the lock of a command that was killed while it held it. */
const HOLD_SECONDS = 30;

async function tryLock(client: Client, project: string): Promise<WorkflowHandle | null> {
  try {
    return await client.workflow.start('lock', {
      workflowId: admissionId(project),
      taskQueue: ownQueue(project),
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
  const name = await laneHolder(client, project.name, lane);
  if (!name) return;
  throw new UsageError(
    `Wave ${name} is in flight on lane ${lane}, so this one was not started. \`wave add\` has the tasks join it. Or wait with \`wave wait ${name}\`, or choose another lane with --lane.`,
  );
}
