// The Temporal worker's process. It polls two task queues: the project's, for workflows and for activities that any
// host can run, and this host's own, for activities that touch its worktrees. Before it polls, it ends the git commands
// that its predecessor left, and carries open waves over to this build.

import { inspect } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { DefaultLogger, type LogEntry, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { endStrayGit } from '../../adapters/git/crash-leftovers.js';
import { startGitApart } from '../../adapters/git/git.js';
import { thisBuild } from '../../adapters/system/build.js';
import { redact } from '../../adapters/system/secrets/secrets.js';
import { messageOf, WaveError } from '../../domain/base/errors.js';
import { printable } from '../../domain/base/text.js';
import { showPresence, workerIdentity } from '../../history/events/hosts.js';
import { hostId } from '../home/host-id.js';
import { withClient } from '../server/target.js';
import type { ServedCheckout } from '../service/checkout-worker.js';
import { metricsAddress } from '../service/metrics.js';
import { beginUpkeep } from '../service/upkeep.js';
import { keepCarryingOver } from './carry-over.js';
import { openPrivateConnection } from './private-connection.js';
import { queueOptions } from './queues.js';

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
    startGitApart();
    const own = target.embedded ? await openPrivateConnection(root, target) : null;
    const connection = await NativeConnection.connect(own?.options ?? { ...target.options, address: target.address });
    const identity = workerIdentity({ host, shared: sharesRows, build: thisBuild() });
    const workers: Worker[] = [];
    for (const options of queueOptions({ root, project, host, client }))
      workers.push(await Worker.create({ ...options, connection, namespace: target.namespace, identity }));
    await keepCarryingOver({ client, root, project, host }, target.embedded, (level, message) =>
      log({ level, message }),
    );
    void showPresence(client, project, identity);
    const running = Promise.all(workers.map((worker) => worker.run()));
    const ready = beginUpkeep({ root, project, target }, own?.socket).then(() => onReady?.(host));
    await Promise.all([running, ready]).catch((error) => {
      if (error?.name !== 'GracefulShutdownPeriodExpiredError') throw error;
    });
  });
}
