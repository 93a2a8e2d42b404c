// The program that the watchdog runs when its Temporal worker has ended. Its working folder is the checkout, even if
// that has moved.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasLeft } from '../adapters/system/checkout-identity.js';
import { waveHome } from '../adapters/system/home.js';
import { logOf } from './home/launch.js';
import { holdsWithin, livingHolder } from './home/slot.js';
import { isWanted, workerSlot } from './home/worker-slot.js';
import { runningServer } from './server/server.js';
import { embeddedTarget, externalTarget } from './server/target.js';
import { restartWorker } from './service/checkout-worker.js';
import { crashesAnnounced, recover } from './service/crashes.js';
import { recoverServer, restartServer } from './service/upkeep.js';
import { PLANNED } from './service/watchdog.js';

const [project, endedTurn, how] = process.argv.slice(2) as [string, string, string];
const turn = Number(endedTurn);
const root = process.cwd();
const slot = workerSlot(root);

async function start(): Promise<void> {
  const target = externalTarget() ?? embeddedTarget((await restartServer(root, turn)).address);
  await restartWorker({ root, project, target }, turn);
}

function recoverWorker(): Promise<void> {
  return recover({
    root,
    process: 'worker',
    log: logOf(slot),
    isWanted: () => isWanted(slot, turn) && existsSync(join(root, '.git')) && !hasLeft(root),
    isBack: async () => (await livingHolder(slot)) !== null,
    start,
  });
}

// A process closes its pipes a moment before it counts as dead.
await holdsWithin(10, async () => (await livingHolder(slot))?.turn !== turn);
if (!externalTarget() && !(await runningServer(waveHome()))) await recoverServer(root, turn);
await (how === PLANNED ? start().catch(recoverWorker) : recoverWorker());
await crashesAnnounced();
process.exit();
