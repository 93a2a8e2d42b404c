import { WaveError } from '../../base/errors.js';
import { fence } from '../../base/markdown.js';
import { count, oneLine, printable } from '../../base/text.js';
import type { RecordedAnswer, Rewrite } from '../../task/plan-row.js';
import { type TextSpan, tidy } from './document.js';
import type { Criterion } from './lines.js';

export interface TextEdit extends TextSpan {
  text: string;
}

/** Makes edits that do not overlap. Their spans are all offsets into the text as it is given. */
export function applyEdits(original: string, edits: readonly TextEdit[]): string {
  let [result, from] = ['', 0];
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    result += original.slice(from, start) + text;
    from = end;
  }
  return result + original.slice(from);
}

/** Replaces one span. New lines get the line end that the file uses. */
export function replaceSpan(text: string, { start, end }: TextSpan, replacement: string): string {
  const lineEnd = /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
  return text.slice(0, start) + replacement.replaceAll('\n', lineEnd) + text.slice(end);
}

export function endOfLine(text: string, offset: number): number {
  return offset + text.slice(offset).search(/[\r\n]|$/);
}

/** Adds text at the end of the line that holds `offset`. */
export function insertAfterLine(text: string, offset: number, addition: string): string {
  const end = endOfLine(text, offset);
  return replaceSpan(text, { start: end, end }, addition);
}

/** A quote of named fields. Whatever their text holds, none of it can become a heading, label, task or table row. */
export function quoted(fields: readonly [name: string, text: string][]): string {
  const parts = fields.map(([name, raw]) => {
    const text = printable(raw.replace(/\r\n?|[\u2028\u2029]/g, '\n')).trim();
    // A tracker would hide `<void>` as a tag, and fetch an image.
    return /[\n<]|!\[/.test(text) ? `**${name}:**\n${fence(text)}` : `**${name}:** ${text}`;
  });
  const lines = parts.join('\n\n').split('\n');
  return lines.map((line) => `> ${line}`.trimEnd()).join('\n');
}

export const isAnswer = (block: string): boolean => block.startsWith('> **Question:**');

/** Adds the answer after `offset`, unless the row's body already has it. */
export function addAnswer(
  text: string,
  offset: number,
  body: string,
  { question, answer, date }: RecordedAnswer,
): string {
  const block = quoted([
    ['Question', question],
    [`Answer (${oneLine(date)})`, answer],
  ]);
  return `${body}\n`.includes(`${block}\n`) ? text : insertAfterLine(text, offset, `\n\n${block}`);
}

/** A rewritten criterion as the file shows it. */
export function rewritten({ text, date }: Rewrite): string {
  return oneLine(`${text} (rewritten ${date})`);
}

export function replaceCriterion(text: string, criteria: readonly Criterion[], rewrite: Rewrite): string {
  const criterion = criteria[rewrite.criterion - 1];
  if (criterion) return replaceSpan(text, criterion, rewritten(rewrite));
  const has = count(criteria.length, 'criterion', 'criteria');
  throw new WaveError(`Criterion ${rewrite.criterion} cannot be rewritten: the row lists ${has}.`);
}

/** Ticks the task boxes of the criteria with these numbers. No offset moves. */
export function tickCriteria(text: string, criteria: readonly Criterion[], met: readonly number[]): string {
  return criteria.reduce((result, { start }, index) => {
    const box = result.lastIndexOf('[ ]', start);
    const isOwn = box >= 0 && result.slice(box + 3, start).trim() === '';
    return isOwn && met.includes(index + 1) ? replaceSpan(result, { start: box, end: box + 3 }, '[x]') : result;
  }, text);
}

/** Adds Markdown at the end, unless it is already there. */
export function appendBlock(text: string, markdown: string): string {
  if (tidy(text).includes(markdown)) return text;
  return text.trim() ? insertAfterLine(text, text.trimEnd().length, `\n\n${markdown}`) : markdown;
}
