import type { Conversation } from '../agents/outcome.js';
import type { RoleName } from '../agents/results.js';
import { guidanceOf, guidanceSection } from '../briefs/parts.js';
import { blocks } from '../markdown.js';
import type { Run } from './ledger.js';
import type { RowRecord } from './record.js';

const MINUTE = 60_000;
const LONGEST_BACKOFF = 60 * MINUTE;
const DAY = 24 * 60 * MINUTE;

export interface Resumption {
  conversation: Conversation;
  message: string;
}

/** How the next run takes up the last one: after a limit, or after the answer to a Worker's question. */
export function resumptionOf(row: RowRecord, role: RoleName): Resumption | undefined {
  const last = row.runs.findLast(({ endedAt }) => endedAt !== null);
  if (!last?.conversation || last.role !== role || last.iteration !== row.round.number) return undefined;
  const limited = last.end === 'limited';
  if (!limited && !(role === 'worker' && last.end === 'result')) return undefined;
  const lead = limited ? 'A rate limit or an outage interrupted you, and is over.' : 'Your question has been answered.';
  const message = blocks(lead, guidanceSection(guidanceOf(row)), 'Go on with the task, and end with your result.');
  return { conversation: last.conversation, message };
}

/** The latest runs, as far back as each ended at a limit and no operator stepped in. */
function limitedRuns({ runs, rulings }: RowRecord): Run[] {
  const since = rulings.at(-1)?.at ?? 0;
  return runs.slice(runs.findLastIndex(({ end, startedAt }) => end !== 'limited' || startedAt < since) + 1);
}

/** When to try again after a limit: at the time that it names, else after a back-off that doubles. */
export function limitEnd(row: RowRecord, resetsAt: number | null, backoffMinutes: number, now: number): number {
  if (resetsAt !== null && resetsAt > now) return resetsAt;
  const backoff = backoffMinutes * MINUTE * 2 ** (limitedRuns(row).length - 1);
  return now + Math.ceil(Math.min(backoff, LONGEST_BACKOFF));
}

/** A day of trying. The first wait is not counted, since a named reset may be days away. */
export function hasOutwaited(row: RowRecord, now: number): boolean {
  const second = limitedRuns(row)[1];
  return second !== undefined && now - second.startedAt > DAY;
}
