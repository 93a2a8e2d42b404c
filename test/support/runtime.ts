import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';

let isInstalled = false;

/** Temporal's runtime, which a process installs once. It logs only errors. */
export function installRuntime() {
  if (isInstalled) return;
  isInstalled = true;
  Runtime.install({
    logger: new DefaultLogger('ERROR'),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
}

/** To time workflow code, Node starts a thread at every call into it. Here the test's own time limit does that job. */
export class UntimedWorker extends Worker {
  protected static override createWorkflowCreator(bundle, options, logger) {
    return Worker.createWorkflowCreator(bundle, { ...options, isolateExecutionTimeoutMs: undefined }, logger);
  }
}
