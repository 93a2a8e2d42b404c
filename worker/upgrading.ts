import { messageOf } from '../domain/errors.js';
import type { Carrier } from '../history/carry-over.js';
import { carryOver } from '../history/carry-over.js';

/** Another machine's older build can still start a wave of a series, and the server lists a new one late. */
const LOOK_AGAIN_MS = [3000, 300_000];

/** Carries this host's open waves over to this build: once before it returns, and then now and again. */
export async function keepCarryingOver(
  carrier: Carrier,
  log: (level: 'INFO' | 'ERROR', message: string) => void,
  round = 0,
): Promise<void> {
  let pause = LOOK_AGAIN_MS[Math.min(round, LOOK_AGAIN_MS.length - 1)];
  try {
    for (const { workflowId, build } of await carryOver(carrier))
      log('INFO', `Carried ${workflowId} over from ${build.version}`);
  } catch (error) {
    log('ERROR', `Open waves cannot be carried over yet: ${messageOf(error)}`);
    [pause] = LOOK_AGAIN_MS;
  }
  setTimeout(() => keepCarryingOver(carrier, log, round + 1), pause).unref();
}
