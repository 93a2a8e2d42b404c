import type { Conversation } from '../agents/outcome.js';
import type { RoleName } from '../agents/results.js';
import { blocks } from '../base/markdown.js';
import type { Run, RunEnding } from '../row/ledger.js';
import type { RowRecord } from '../row/record.js';
import { guidanceOf, guidanceSection } from './parts.js';

const MINUTE = 60_000;
const LONGEST_BACKOFF = 60 * MINUTE;
const DAY = 24 * 60 * MINUTE;

export interface Resumption {
  conversation: Conversation;
  message: string;
}

const LEADS: Partial<Record<RunEnding, string>> = {
  limited: 'A rate limit or an outage interrupted you, and is over.',
  interrupted:
    'The operator has interrupted you, and the commands that you had running were ended. Your edits are kept.',
  result: 'Your question has been answered, or the operator has more to say.',
};

/** The conversation that the next run should continue, if the last run of this round and role left one. */
export function resumptionOf(row: RowRecord, role: RoleName): Resumption | undefined {
  const last = row.runs.findLast(({ endedAt }) => endedAt !== null);
  if (!last?.conversation || last.role !== role || last.iteration !== row.round.number) return undefined;
  const lead = (role === 'worker' || last.end !== 'result') && last.end && LEADS[last.end];
  if (!lead) return undefined;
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

/** Whether the row has met limits for a whole day. The first wait is not counted, since a reset may be days away. */
export function hasOutwaited(row: RowRecord, now: number): boolean {
  const second = limitedRuns(row)[1];
  return second !== undefined && now - second.startedAt > DAY;
}
