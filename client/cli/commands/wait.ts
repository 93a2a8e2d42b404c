import { waitForWave } from '../../read/status.js';
import type { Call, Outcome } from '../command.js';
import { displayed } from '../live.js';
import { settledOutcome } from '../outcomes.js';
import { currentProject, progress } from '../terminal.js';

/** A timer cannot be set further ahead. */
const LONGEST_WAIT = 2 ** 31 - 1;

export async function run({ args: [name], options: { timeout } }: Call<{ timeout?: number }>): Promise<Outcome> {
  const project = await currentProject();
  const deadline = timeout ? [AbortSignal.timeout(Math.min(Math.ceil(timeout * 1000), LONGEST_WAIT))] : [];
  const ended = await displayed(({ onStatus, signal }) =>
    waitForWave(project, name, { onStatus, progress, signal: AbortSignal.any([signal, ...deadline]) }),
  );
  // Read here, which also keeps the deadline from being collected: `any` holds its sources weakly.
  if (deadline[0]?.aborted && !ended.status.settled) progress(`It has not settled after ${timeout} s, and goes on.`);
  return settledOutcome(ended);
}
