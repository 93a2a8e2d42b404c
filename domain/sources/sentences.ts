// Tasks that are typed on the command line, one sentence each.

import { uniq } from 'es-toolkit';
import { UsageError } from '../base/errors.js';
import { byteLength, clip, oneLine, printable, withUnixLineEnds } from '../base/text.js';
import { MAX_ROWS, type RowText, type SourceRef } from '../task/plan-row.js';
import { blankRow, type SourceContent } from './common/source-row.js';

export type Sentences = Extract<SourceRef, { kind: 'sentences' }>;

/** Sentences are stored in the wave's history, so they must stay small. */
const MOST_BYTES = 50_000;

/** Numbers the sentences T1, T2 and so on, past the ids in `taken`. A sentence that is given twice is one task. */
export function sentencesSource(sentences: readonly string[], taken: readonly string[] = []): Sentences {
  const texts = uniq(sentences.map(tidySentence));
  if (texts.includes('')) throw new UsageError('A task is empty. Say what is to be done.');
  if (texts.length > MAX_ROWS || byteLength(texts.join('')) > MOST_BYTES)
    throw new UsageError(
      `Sentences may come to ${MOST_BYTES / 1000} KB and ${MAX_ROWS} tasks. Put them in a checklist, and name that file.`,
    );
  const last = Math.max(0, ...taken.map((id) => Number(/^t(\d{1,9})$/i.exec(id)?.[1] ?? 0)));
  return { kind: 'sentences', tasks: Object.fromEntries(texts.map((text, index) => [`T${last + index + 1}`, text])) };
}

export const tidySentence = (text: string): string => printable(withUnixLineEnds(text)).trim();

export const sentenceText = (sentence: string): RowText => ({ body: sentence, criteria: [sentence] });

const titleOf = (sentence: string): string => clip(oneLine(sentence.split('\n', 1)[0] ?? '').replace(/\b\.$/, ''), 100);

export function readSentences({ tasks }: Sentences): SourceContent {
  const rows = Object.entries(tasks).map(([id, sentence], index) => ({
    ...blankRow({ id, file: 'the command line', line: index + 1 }),
    title: titleOf(sentence),
    text: sentenceText(sentence),
  }));
  return { title: rows[0]?.title ?? '', rows, problems: [], notes: [] };
}
