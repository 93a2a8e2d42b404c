import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { FIRST_ROW_PORT } from '../../adapters/system/port-ranges.js';
import { WaveError } from '../../domain/base/errors.js';
import { holdsWithin } from './slot.js';

export const LOOPBACK = '127.0.0.1';

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer((socket) => socket.destroy());
    probe.once('error', () => resolve(false)).listen(port, LOOPBACK, () => probe.close(() => resolve(true)));
  });
}

/** Keeps the last port if it can, so that Temporal workers reconnect and bookmarks stay good. */
export async function choosePort(last: number | undefined): Promise<number> {
  // A killed server lets go of its ports a moment after it counts as dead.
  if (last && (await holdsWithin(0.5, () => isFree(last)))) return last;
  for (let tries = 0; tries < 100; tries++) {
    // Below lie Temporal's usual ports, which the user's own server may want. Above lie the rows'.
    const port = randomInt(10_000, FIRST_ROW_PORT);
    if (await isFree(port)) return port;
  }
  throw new WaveError(`No port on ${LOOPBACK} can be opened. Allow it, or name another server in TEMPORAL_ADDRESS.`);
}
