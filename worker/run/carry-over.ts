import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/base/errors.js';
import { type Carrier, carryOver, carryOverInterrupted } from '../../history/waves/carry-over.js';

type Log = (level: 'INFO' | 'ERROR', message: string) => void;

const ROUND_MS = 3000;
/** Five minutes. */
const ROUNDS_BETWEEN_FULL_LOOKS = 100;
/** The server lists a closed run a moment late. */
const LISTING_LAG_MS = 10_000;

/**
 * Carries this host's open waves over, to this build and past an interruption: once before it returns, and then now
 * and again. Only on the embedded server is a run ever interrupted.
 */
export async function keepCarryingOver(carrier: Carrier, embedded: boolean, log: Log): Promise<void> {
  let [rounds, lookedAt] = [0, 0];
  async function look(): Promise<void> {
    // Another machine's older build can still start a wave of a series, and the server lists a new one late.
    const isFull = rounds === 0 || rounds % ROUNDS_BETWEEN_FULL_LOOKS === 1;
    const began = Date.now();
    try {
      for (const { workflowId, build } of isFull ? await carryOver(carrier) : [])
        log('INFO', `Carried ${workflowId} over from ${build.version}`);
      const scope = { closedAfter: new Date(Math.max(0, lookedAt - LISTING_LAG_MS)), open: isFull && rounds > 1 };
      for (const { workflowId } of embedded ? await carryOverInterrupted(carrier, scope) : [])
        log('ERROR', `Someone without this service's key interrupted ${workflowId}. It goes on in a new run.`);
      [rounds, lookedAt] = [rounds + 1, began];
    } catch (error) {
      if (isFull) log('ERROR', `Open waves cannot be carried over yet: ${messageOf(error)}`);
    }
  }
  await look();
  void (async () => {
    while (await sleep(ROUND_MS, true, { ref: false })) await look();
  })();
}
