// The wrapper: a detached process that owns the runs which start at about the same time, and exits with the last. So
// that it starts quickly, it loads packages only if it holds a sandbox's proxy or follows an agent's cost.

import { existsSync } from 'node:fs';
import type { MeterSpec } from './agents/meter.js';
import type { GitBatch } from './git/batch.js';
import { register } from './processes/processes.js';
import type { WrapperRequest } from './processes/program.js';
import { type RunEnd, runFile, settle } from './processes/run-folder.js';
import { hasSandbox } from './processes/sandboxed-run.js';
import { serve } from './processes/serve.js';
import { abandon, supervise } from './processes/supervise.js';
import { retryWhileDiskIsFull } from './system/disk.js';

// A signal means that the machine is shutting down.
const signalled = new Promise<RunEnd>((resolve) => {
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
    process.on(signal, () => {
      if (process.connected) process.disconnect();
      resolve({ kind: 'died' });
    });
  }
});

// A tethered run is answered only when it is over, so until then the channel closes only if the asker has died.
const orphaned = new Promise<RunEnd>((resolve) => {
  if (!process.connected) resolve({ kind: 'died' });
  process.on('disconnect', () => resolve({ kind: 'died' }));
});

/** Resolves once the agent has spent its allowance, or if its cost cannot be followed. */
async function overspent({ dir, meter }: WrapperRequest, over: AbortSignal): Promise<RunEnd> {
  if (!meter) return new Promise(() => {});
  await import('./agents/meter.js').then(({ untilSpent }) => untilSpent(dir, meter as MeterSpec, over)).catch(() => {});
  return { kind: 'ended' };
}

async function own(request: WrapperRequest): Promise<void> {
  // The wrapper claims the run and then looks for an end request. `endRuns` does the reverse, so one sees the other.
  const ending: Promise<RunEnd> = existsSync(runFile(request.dir, 'endRequest'))
    ? Promise.resolve({ kind: 'ended' })
    : supervise(request, (over) => Promise.race([request.tethered ? orphaned : signalled, overspent(request, over)]));
  const end = await ending.catch(() => abandon(request.dir));
  await retryWhileDiskIsFull(() => settle(request.dir, end));
}

let busy = 0;

function exitIfDone(): void {
  if (hasSandbox() && !process.connected && busy === 0) process.exit();
}

async function whileBusy<T>(work: () => Promise<T>): Promise<T> {
  busy += 1;
  return work().finally(() => {
    busy -= 1;
    exitIfDone();
  });
}

// One run's fault, such as a folder that was deleted, must not end the others.
async function claim(request: WrapperRequest): Promise<boolean> {
  const claimed = await register(runFile(request.dir, 'wrapper'), process.pid).catch(() => false);
  const owned = claimed && whileBusy(() => own(request)).catch(() => {});
  if (request.tethered) await owned;
  return claimed;
}

process.on('disconnect', exitIfDone);
serve((request: WrapperRequest | GitBatch) =>
  whileBusy<unknown>(async () =>
    'commands' in request ? (await import('./git/contained.js')).callContainedGit(request) : claim(request),
  ),
);
