import { type Client, type WorkflowExecutionDescription, WorkflowNotFoundError } from '@temporalio/client';
import { laneId, waveId } from '../../domain/base/ids.js';
export async function describeRun(
  client: Client,
  workflowId: string,
  runId?: string,
): Promise<WorkflowExecutionDescription | null> {
  try {
    return await client.workflow.getHandle(workflowId, runId).describe();
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return null;
    throw error;
  }
}

/** The wave that has the lane. A lock that ended because its wave was carried over is kept for that wave's new run. */
export async function laneHolder(client: Client, project: string, lane: string): Promise<string | null> {
  const lock = await describeRun(client, laneId(project, lane));
  const { workflowId, runId } = lock?.parentExecution ?? {};
  if (!lock || !workflowId || lock.status.name === 'COMPLETED') return null;
  const name = workflowId.slice(waveId(project, '').length);
  if (lock.status.name === 'RUNNING') return name;
  const wave = await describeRun(client, workflowId);
  return wave?.status.name === 'RUNNING' && wave.runId !== runId ? name : null;
}
