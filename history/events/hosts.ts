// The machines that work for a project, as Temporal's task queues know them.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { ownQueue } from '../../adapters/system/build.js';
import { type Build, buildOfQueue, isNewer, isSameBuild, nameOf } from '../../domain/base/build.js';
import type { Spine } from '../../domain/wave/spine.js';

const ACTIVITY_QUEUE = 2;

interface KnownHost {
  host: string;
  /**
   * Only `wave worker` takes others' rows. A Temporal worker that a teammate's command started does not spend the
   * teammate's keys on them.
   */
  shared: boolean;
  build: Build;
}

export const workerIdentity = ({ host, shared, build }: KnownHost): string =>
  `${process.pid}@${host}${shared ? ' (shared)' : ''} ${build.version}/${build.engine}`;

/** A queue that never gets a task. Hosts of every build poll it, so that each can see which build the others have. */
const presenceQueue = (project: string): string => `wave/${project}/hosts`;

export async function showPresence(client: Client, project: string, identity: string): Promise<never> {
  const request = { namespace: client.options.namespace, taskQueue: { name: presenceQueue(project) }, identity };
  for (;;) {
    const poll = () => client.workflowService.pollActivityTaskQueue(request);
    await client.withDeadline(Date.now() + 70_000, poll).catch(() => sleep(1000, null, { ref: false }));
  }
}

async function pollersOf(client: Client, name: string): Promise<(KnownHost & { at: number })[]> {
  const { namespace } = client.options;
  const request = { namespace, taskQueue: { name }, taskQueueType: ACTIVITY_QUEUE };
  return (await client.workflowService.describeTaskQueue(request)).pollers.map(({ identity, lastAccessTime }) => {
    const [, host = '', shared, build = ''] = /^\d+@(\S+)( \(shared\))? ?(.*)$/.exec(identity ?? '') ?? [];
    return { host, shared: Boolean(shared), build: buildOfQueue(`//${build}`), at: Number(lastAccessTime?.seconds) };
  });
}

/** The hosts that have polled in the last minutes, each as it was last. Some may have gone since. */
export async function recentHosts(client: Client, project: string): Promise<KnownHost[]> {
  // The first release knew no queue for presence.
  const pollers = await Promise.all([`wave/${project}`, presenceQueue(project)].map((name) => pollersOf(client, name)));
  const byTime = pollers.flat().sort((a, b) => a.at - b.at);
  return [...new Map(byTime.map(({ at: _, ...known }) => [known.host, known])).values()];
}

export async function sharedHosts(client: Client, project: string): Promise<string[]> {
  const pollers = await pollersOf(client, ownQueue(project));
  return [...new Set(pollers.flatMap(({ host, shared }) => (shared ? host : [])))].sort();
}

/** Says which machine must be upgraded, if the wave waits for one that runs another build. */
export async function hostsBehind(client: Client, { wave, build, rows }: Spine): Promise<string[]> {
  const awaited = new Set(rows.flatMap(({ record: { wait } }) => (wait?.on === 'host' ? wait.host : [])));
  if (awaited.size === 0) return [];
  const others = (await recentHosts(client, wave.project)).filter(
    (other) => awaited.has(other.host) && !isSameBuild(other.build, build),
  );
  return others.map((other) => {
    const home = { host: wave.home, build };
    const [older, newer] = isNewer(other.build, build) ? [home, other] : [other, home];
    return `Host ${older.host} is behind: it runs Wave ${nameOf(older.build)}, and host ${newer.host} runs ${nameOf(newer.build)}. Install the same there, and restart its Temporal worker.`;
  });
}
