import { inspect } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import {
  DefaultLogger,
  type LogEntry,
  NativeConnection,
  Runtime,
  Worker,
  type WorkerOptions,
} from '@temporalio/worker';
import { createActivities } from '../activities/index.js';
import { endStrayGit } from '../adapters/git/crash-leftovers.js';
import { startGitApart } from '../adapters/git/git.js';
import { ownQueue, thisBuild } from '../adapters/system/build.js';
import { redact } from '../adapters/system/secrets.js';
import { hostQueue } from '../domain/build.js';
import { messageOf, WaveError } from '../domain/errors.js';
import { printable } from '../domain/text.js';
import { showPresence, workerIdentity } from '../history/hosts.js';
import type { ServedCheckout } from './checkout-worker.js';
import { builtFile } from './files.js';
import { hostId } from './host-id.js';
import { metricsAddress } from './metrics.js';
import { withClient } from './target.js';
import { keepCarryingOver } from './upgrading.js';
import { beginUpkeep } from './upkeep.js';

const EVERY_QUEUE = {
  // An agent's activity holds its slot for as long as the agent runs; the default 100 would starve all others.
  maxConcurrentActivityTaskExecutions: 1000,
  // Cancellation reaches an activity only with a heartbeat.
  maxHeartbeatThrottleInterval: '1s',
  defaultHeartbeatThrottleInterval: '1s',
  // Short steps may finish. Whatever is cut off is retried by the next Temporal worker.
  shutdownForceTime: '5s',
} satisfies Partial<WorkerOptions>;

function log({ level, message, meta }: Pick<LogEntry, 'level' | 'message' | 'meta'>): void {
  // The SDK warns of this for the host's queue, which has activities alone on purpose.
  if (message.startsWith('No workflows registered')) return;
  const { workflowId, activityType, error } = meta ?? {};
  const parts = [new Date().toISOString(), level, message, workflowId, activityType, error && inspect(error)];
  process.stderr.write(`${printable(redact(parts.filter(Boolean).join(' ')))}\n`);
}

function installRuntime(): void {
  const bindAddress = metricsAddress();
  try {
    Runtime.install({
      logger: new DefaultLogger('WARN', log),
      shutdownSignals: ['SIGINT', 'SIGTERM', 'SIGHUP'],
      telemetryOptions: {
        // At WARN, every poll of a server that is down would add a line.
        logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} },
        ...(bindAddress && { metrics: { prometheus: { bindAddress } } }),
      },
    });
  } catch (error) {
    if (!bindAddress) throw error;
    throw new WaveError(
      `Metrics cannot be served on ${bindAddress}: ${messageOf(error)}\nGive each Temporal worker a free port of its own in WAVE_METRICS_ADDRESS.`,
    );
  }
}

/** Polls the project's queue and this host's, until the process is told to stop. */
export async function runWorker(
  { root, project, target, sharesRows = false }: ServedCheckout,
  onReady?: (host: string) => void,
): Promise<void> {
  // Left alone, V8 lets garbage grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  installRuntime();
  // Nobody is there at night to restart a Temporal worker that one stray promise ended.
  process.on('unhandledRejection', (error) => log({ level: 'ERROR', message: 'Unhandled rejection', meta: { error } }));

  await withClient(target, async (client) => {
    const host = await hostId(root);
    await endStrayGit(root);
    startGitApart(root);
    const connection = await NativeConnection.connect({ ...target.options, address: target.address });
    const activities = createActivities({ root, project, host, client });
    const identity = workerIdentity({ host, shared: sharesRows, build: thisBuild() });
    const shared = {
      ...EVERY_QUEUE,
      connection,
      activities,
      namespace: target.namespace,
      identity,
    };
    const workers = [
      await Worker.create({
        ...shared,
        taskQueue: ownQueue(project),
        workflowBundle: { codePath: builtFile('workflow-bundle.js') },
        // Each takes about 2 MB. A row that waits or is delivered need not be here, and replays when it wakes.
        maxCachedWorkflows: 64,
        // After a crash, each workflow waits this long for the dead process before another may take it.
        stickyQueueScheduleToStartTimeout: '1s',
      }),
      await Worker.create({ ...shared, taskQueue: hostQueue(ownQueue(project), host) }),
    ];
    await keepCarryingOver({ client, root, project, host }, (level, message) => log({ level, message }));
    void showPresence(client, project, identity);
    const running = Promise.all(workers.map((worker) => worker.run()));
    await Promise.all([running, beginUpkeep({ root, project, target }).then(() => onReady?.(host))]).catch((error) => {
      if (error?.name !== 'GracefulShutdownPeriodExpiredError') throw error;
    });
  });
}
