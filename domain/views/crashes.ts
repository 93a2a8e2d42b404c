import type { Notice } from '../wave/notices.js';

/** A death of one of the local service's processes, or a start of it that failed. */
export interface Crash {
  process: 'server' | 'worker';
  /** Epoch milliseconds, like `restartAt`. */
  diedAt: number;
  /** How many deaths in succession came soon after a restart. */
  inARow: number;
  restartAt: number;
  log: string;
}

export const PROCESS_NAMES = { server: 'Temporal server', worker: 'Temporal worker' };

const RESTARTS_AT_ONCE = 3;
const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 5 * 60_000;
/** A process that has lived this long is not in a crash loop. */
const HEALTHY_MS = 10 * 60_000;

export const isLooping = ({ inARow }: Pick<Crash, 'inARow'>): boolean => inARow > RESTARTS_AT_ONCE;

export function nextCrash(last: Crash | undefined, death: Pick<Crash, 'process' | 'diedAt' | 'log'>): Crash {
  const inARow = last && death.diedAt - last.restartAt < HEALTHY_MS ? last.inARow + 1 : 1;
  const pause = isLooping({ inARow }) ? FIRST_PAUSE_MS * 2 ** (inARow - RESTARTS_AT_ONCE - 1) : 0;
  return { ...death, inARow, restartAt: death.diedAt + Math.min(pause, LONGEST_PAUSE_MS) };
}

/** Only the first death and the beginning of a loop are told, so that a bad night is not a hundred messages. */
export function crashNotice({ process, inARow, log }: Crash, root: string): Notice | null {
  const subject = `Wave in ${root}: the ${PROCESS_NAMES[process]}`;
  const notice = { event: 'crash', wave: null, row: null } as const;
  if (inARow === 1) return { ...notice, text: `${subject} died, and is being restarted. No work is lost.` };
  if (inARow !== RESTARTS_AT_ONCE + 1) return null;
  return { ...notice, text: `${subject} keeps dying. Wave goes on restarting it, with longer pauses. See ${log}` };
}
