import type { Client } from '@temporalio/client';
import { projectQueue } from '../domain/ids.js';

const SHARED = ' (shared)';
const ACTIVITY_QUEUE = 2;

/** Only `wave worker` takes others' rows. One that a teammate's command started does not spend their keys on them. */
export const workerIdentity = (host: string, shared: boolean): string =>
  `${process.pid}@${host}${shared ? SHARED : ''}`;

/** The hosts that have polled the project's queue in the last minutes. Some may have gone since. */
export async function recentHosts(client: Client, project: string): Promise<{ host: string; shared: boolean }[]> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace: client.options.namespace,
    taskQueue: { name: projectQueue(project) },
    taskQueueType: ACTIVITY_QUEUE,
  });
  return pollers.map(({ identity }) => ({
    host: `${identity}`.replace(/^\d+@/, '').replace(SHARED, ''),
    shared: `${identity}`.endsWith(SHARED),
  }));
}

export async function sharedHosts(client: Client, project: string): Promise<string[]> {
  return [...new Set((await recentHosts(client, project)).flatMap(({ host, shared }) => (shared ? host : [])))].sort();
}
