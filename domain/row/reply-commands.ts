import { distance } from 'fastest-levenshtein';
import type { RowRecord } from './record.js';
import { placeName, type Remark } from './remarks.js';

export type ReplyCommand =
  | { action: 'tell'; text: string }
  | { action: 'approve'; reason: string | undefined }
  | { action: 'park' | 'land' }
  | { refusal: string };

const HELP = 'Reply `/wave` and your words, or `/wave approve`, `/wave park` or `/wave land`.';
/** People other than a comment's author can edit it, so an edited command is refused. */
const EDITED = 'An edit counts for nothing. Write it as a new comment.';
const OTHER_COMMANDS = ['retry', 'merge', 'abandon', 'close', 'release', 'status', 'help', 'lgtm', 'take', 'cancel'];

/**
 * Parses a comment that begins with `/wave`. A near miss of a command is refused, since as plain words it would buy a
 * paid round.
 */
export function parseCommand(body: string): ReplyCommand {
  const text = body.trim().slice('/wave'.length).trim();
  const [first = ''] = text.split(/\s/);
  const [word, rest] = [first.toLowerCase().replace(/[.!:,]+$/, ''), text.slice(first.length).trim()];
  if (word === 'approve') return { action: 'approve', reason: rest || undefined };
  if (word === 'land' || word === 'park')
    return rest ? { refusal: `\`/wave ${word}\` takes no further words, so nothing was done.` } : { action: word };
  const sorted = (letters: string): string => [...letters].sort().join('');
  const isNear = (command: string): boolean => distance(word, command) === 1 || sorted(word) === sorted(command);
  const isMiss =
    (distance(word, 'approve') <= 2 && word !== 'improve') ||
    (!rest && (['land', 'park'].some(isNear) || OTHER_COMMANDS.includes(word)));
  return !text || isMiss ? { refusal: `That is no command, so nothing was done. ${HELP}` } : { action: 'tell', text };
}

/** What a command asks for, given where and how it was written. */
export function commandIn({ body, edited, place }: Remark): ReplyCommand {
  if (place?.resolved) return { refusal: 'Its thread is resolved, so nothing was done.' };
  if (edited) return { refusal: EDITED };
  const wish = parseCommand(body);
  return place && 'text' in wish ? { action: 'tell', text: `On ${placeName(place)}: ${wish.text}` } : wish;
}

export const CHANGED = 'It has changed since you wrote that. Look at it again, and say so once more.';

/** A forge counts in whole seconds. */
const isAfter = (at: number, ...times: (number | null)[]): boolean =>
  times.every((time) => at >= Math.floor((time ?? 0) / 1000) * 1000);

/** The refusal of a yes that was written before the row last stopped or pushed, or null if the yes still fits. */
export const staleness = (
  { stoppedAt, pushedAt }: Pick<RowRecord, 'stoppedAt' | 'pushedAt'>,
  at: number,
): string | null => (isAfter(at, stoppedAt, pushedAt) ? null : CHANGED);

/** The commit that a `/wave land` written at `at` was for. Null if anyone but Wave has changed the row since. */
export function commitSeen({ offer, delivery, stoppedAt, pushedAt }: RowRecord, at: number): string | null {
  if (!offer || !delivery || !isAfter(at, offer.since, delivery.at, stoppedAt)) return null;
  return (isAfter(at, pushedAt) ? delivery.head : offer.commits[0]) ?? null;
}
