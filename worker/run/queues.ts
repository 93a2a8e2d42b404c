import type { WorkerOptions } from '@temporalio/worker';
import type { HostContext } from '../../activities/common/context.js';
import { createActivities } from '../../activities/index.js';
import { ownQueue } from '../../adapters/system/build.js';
import { hostQueue } from '../../domain/base/build.js';
import { builtFile } from '../home/files.js';

const EVERY_QUEUE = {
  // An agent's activity holds its slot for as long as the agent runs; the default 100 would starve all others.
  maxConcurrentActivityTaskExecutions: 1000,
  // Cancellation reaches an activity only with a heartbeat.
  maxHeartbeatThrottleInterval: '1s',
  defaultHeartbeatThrottleInterval: '1s',
  // Short steps may finish. Whatever is cut off is retried by the next Temporal worker.
  shutdownForceTime: '5s',
} satisfies Partial<WorkerOptions>;

/** How a checkout's two task queues are polled: the project's, and the one of this host alone. */
export function queueOptions(context: HostContext): WorkerOptions[] {
  const shared = { ...EVERY_QUEUE, activities: createActivities(context) };
  const queue = ownQueue(context.project);
  return [
    {
      ...shared,
      taskQueue: queue,
      workflowBundle: { codePath: builtFile('workflow-bundle.js') },
      // A cached workflow takes about 2 MB. A waiting or delivered row need not be cached, and replays when it wakes.
      maxCachedWorkflows: 64,
      // After a crash, each workflow waits this long for the dead process before another may take it.
      stickyQueueScheduleToStartTimeout: '1s',
    },
    { ...shared, taskQueue: hostQueue(queue, context.host) },
  ];
}
