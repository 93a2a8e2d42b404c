import { uniqBy } from 'es-toolkit';
import type { Report } from '../agents/results.js';
import { namesRow } from '../base/ids.js';
import { clip, oneLine } from '../base/text.js';
import type { Mention } from './ledger.js';

const MOST_MENTIONS = 10;

/** An id such as W4 stands alone. A bare number or word needs "#", "row", "issue" or "task" before it. */
const REFERENCE = /(#|\b(?:row|issue|task)s? #?)?\b([A-Za-z\d][\w-]*(?:\.\w+)*)/gi;

/** The sentences of a report that speak of other rows, whose Workers should know of them. */
export function mentionsIn(report: Report, others: readonly string[]): Mention[] {
  const { summary, description, notes = [], judgmentCalls, followUps = [] } = report;
  const texts = [summary, ...notes, ...judgmentCalls, description ?? '', ...followUps.map(({ detail }) => detail)];
  const mentions = texts
    .flatMap((text) => text.split(/(?<=[.!?])\s+|\n+/))
    .flatMap((sentence) =>
      [...sentence.matchAll(REFERENCE)].flatMap(([, lead, word = '']) => {
        const isReference = lead !== undefined || (/\d/.test(word) && /^[a-z]/i.test(word));
        const row = isReference && others.find((id) => namesRow(word, id));
        return row ? { row, text: clip(oneLine(sentence), 300) } : [];
      }),
    );
  return uniqBy(mentions, ({ row, text }) => `${row} ${text}`).slice(0, MOST_MENTIONS);
}
