// With no terminal open, the Temporal worker restarts the embedded server, and its watchdog restarts it.
import { setTimeout as sleep } from 'node:timers/promises';
import { bindToCheckout, exitIfCheckoutLeft } from '../../adapters/system/checkout-identity.js';
import { waveHome } from '../../adapters/system/home.js';
import { messageOf } from '../../domain/base/errors.js';
import { noProgress } from '../home/launch.js';
import { lastHolder, markReady } from '../home/slot.js';
import { isWanted, requireWanted, type WorkerDetails, wantedFile, workerSlot } from '../home/worker-slot.js';
import type { EmbeddedServer } from '../server/server.js';
import { ensureServer, runningServer, serverLog } from '../server/server.js';
import type { ServedCheckout } from './checkout-worker.js';
import { recover } from './crashes.js';
import { Watchdog } from './watchdog.js';

const TICK_MS = 1000;

/** Starts the embedded server if it is down, unless the checkout's service has been stopped since that turn. */
export function restartServer(root: string, turn: number): Promise<EmbeddedServer> {
  return ensureServer(waveHome(), noProgress, () => requireWanted(workerSlot(root), turn));
}

/** Returns once the embedded server is back, or the checkout's service has been stopped since the worker of that turn began. */
export function recoverServer(root: string, turn: number): Promise<void> {
  const [home, slot] = [waveHome(), workerSlot(root)];
  return recover({
    root,
    process: 'server',
    log: serverLog(home),
    isWanted: () => isWanted(slot, turn),
    isBack: async () => (await runningServer(home)) !== null,
    start: () => restartServer(root, turn),
  });
}

async function everyTick(signal: AbortSignal, check: () => unknown): Promise<void> {
  while (await sleep(TICK_MS, true, { signal, ref: false }).catch(() => false)) {
    try {
      await check();
    } catch (error) {
      process.stderr.write(`${messageOf(error)}\n`);
    }
  }
}

async function watchServer(
  { root, target }: ServedCheckout,
  turn: number,
  signal: AbortSignal,
  leave: (why: string) => never,
): Promise<void> {
  let known = await runningServer(waveHome());
  void everyTick(signal, async () => {
    if (!known || (await runningServer(waveHome()))?.pid !== known.pid) {
      await recoverServer(root, turn);
      known = await runningServer(waveHome());
    }
    if (known && known.address !== target.address) leave(`The Temporal server has moved to ${known.address}.`);
  });
}

/** Called by the Temporal worker once it polls. Starts the watching, and tells waiting commands that it is ready. */
export async function beginUpkeep(served: ServedCheckout, socket?: string): Promise<void> {
  const { root, project, target } = served;
  const slot = workerSlot(root);
  const self = await lastHolder<WorkerDetails>(slot);
  if (self?.pid !== process.pid) return;
  // A Temporal worker in the foreground is its user's, or their service manager's, to restart.
  const watchdog = self.details.foreground ? null : new Watchdog(root, project, self.turn, wantedFile(slot));
  // The exit is immediate, so that no step reports what it found meanwhile. The next Temporal worker retries each.
  const leave = (why: string): never => {
    process.stderr.write(`${why} This Temporal worker ends${watchdog ? '' : ': start it again'}.\n`);
    watchdog?.expectExit();
    process.exit(1);
  };
  bindToCheckout(root, () => leave(`The checkout is no longer in ${root}.`));

  // A machine that shuts down signals every process, and nothing must be started against it.
  const ending = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => ending.abort());
  watchdog?.ensure();
  void everyTick(ending.signal, () => {
    exitIfCheckoutLeft();
    watchdog?.ensure();
  });
  if (target.embedded) await watchServer(served, self.turn, ending.signal, leave);
  await markReady(slot, { ...self, details: { ...self.details, socket } });
}
