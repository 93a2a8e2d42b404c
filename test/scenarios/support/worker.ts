// This process as a checkout's Temporal worker. Commands find it on record as they would `wave worker`, and start none.

import { rm } from 'node:fs/promises';
import { NativeConnection, Worker } from '@temporalio/worker';
import { thisBuild } from '../../../adapters/system/build.js';
import { workerIdentity } from '../../../history/events/hosts.js';
import { hostId } from '../../../worker/home/host-id.js';
import { lastHolder, markReady } from '../../../worker/home/slot.js';
import { workerSlot } from '../../../worker/home/worker-slot.js';
import { queueOptions } from '../../../worker/run/queues.js';
import { externalTarget } from '../../../worker/server/target.js';
import { takeOver } from '../../../worker/service/checkout-worker.js';
import { fingerprint } from '../../../worker/service/fingerprint.js';
import { installRuntime, UntimedWorker } from '../../support/runtime.js';
import { sharedServer, temporalClient } from '../../support/sandbox.js';

let bundle = null;
let thread = null;
let connection = null;

/** Each project has task queues of its own. The bundle is read once, and one thread runs the workflows of all. */
class SharingWorker extends UntimedWorker {
  protected static override getOrCreateBundle(options, logger) {
    if (!options.workflowBundle) return undefined;
    bundle ??= Worker.getOrCreateBundle(options, logger);
    return bundle;
  }

  protected static override async createWorkflowCreator(...args) {
    thread ??= UntimedWorker.createWorkflowCreator(...args);
    const creator = await thread;
    return { createWorkflow: (options) => creator.createWorkflow(options), destroy: async () => {} };
  }
}

async function connect() {
  installRuntime();
  return NativeConnection.connect({ address: (await sharedServer()).address });
}

/** Serves the checkout with the real workflows and activities, in the environment that this process has now. */
export async function serve(root: string, project: string, wrap = (activities) => activities) {
  connection ??= connect();
  const [target, slot] = [externalTarget(), workerSlot(root)];
  await takeOver({ root, project, target });
  const host = await hostId(root);
  const shared = {
    connection: await connection,
    identity: workerIdentity({ host, shared: false, build: thisBuild() }),
  };
  const queues = queueOptions({ root, project, host, client: await temporalClient() });
  const workers = await Promise.all(
    queues.map((options) => SharingWorker.create({ ...options, ...shared, activities: wrap(options.activities) })),
  );
  const running = Promise.all(workers.map((worker) => worker.run()));
  const holder = await lastHolder(slot);
  /** It shares the commands' environment, and so is never outdated. Its record must say so. */
  async function keepCurrent() {
    const current = await fingerprint(target);
    if (holder.ready && holder.details.fingerprint === current) return;
    Object.assign(holder, { ready: true, details: { ...holder.details, fingerprint: current } });
    await markReady(slot, holder);
  }
  await keepCurrent();
  return {
    keepCurrent,
    async stop() {
      for (const worker of workers) worker.shutdown();
      await running.catch((error) => {
        if (error.name !== 'GracefulShutdownPeriodExpiredError') throw error;
      });
      await rm(slot, { recursive: true, force: true });
    },
  };
}
