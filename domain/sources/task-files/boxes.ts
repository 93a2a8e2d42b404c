import { blocks, inline } from '../../base/markdown.js';
import { printable } from '../../base/text.js';
import { type TextSpan, tidy, titleFromName } from '../markdown/document.js';
import { insertAfterLine, type TextEdit } from '../markdown/edits.js';
import { wordingOf } from './ids.js';
import type { Box, BoxOutline } from './outline.js';
import { type ListedTask, originNote } from './task.js';

/** `1.`, `2.3`, `T004a` or `Task 5:`, before a box's text. */
export const BOX_NUMBER =
  /^(?:\*\*|\[)?(?:(?<whole>\d{1,3})[a-z]?\\?[.)]|task (?<task>\d{1,3})[.:]|(?:task )?(?<major>\d{1,3})[a-z]?(?:\.\d+[a-z]?)+[.:]?|T-?\d{2,}[\w.-]*:?)(?:\*\*|\])?:?\s+/i;

export const isStruckOut = ({ title }: Box): boolean => /^~~.+~~/.test(title.replace(BOX_NUMBER, ''));

export const tickOf = ({ mark }: Box): TextEdit => ({ ...mark, text: 'x' });

export const partOf = (box: Box): ListedTask['parts'][number] => ({
  key: wordingOf(box.title.replace(BOX_NUMBER, '')),
  tick: tickOf(box),
});

/** A stretch of the file with these boxes' marks left out, so that it reads the same once they are ticked. */
export function contentOf({ document }: BoxOutline, { start, end }: TextSpan, boxes: readonly Box[]): string {
  const starts = [start, ...boxes.map(({ mark }) => mark.end)];
  return starts.map((from, index) => document.text.slice(from, boxes[index]?.mark.start ?? end)).join('');
}

export function bodyOf(file: string, { document }: BoxOutline, context: string, spans: readonly TextSpan[]): string {
  const texts = spans.map(({ start, end }) => tidy(document.original.slice(start, end)));
  return blocks(context && `Under: ${context}`, ...texts, originNote(file));
}

/** A new box with its body quoted, so that no line of it is read as a box or a heading. */
export function newBox(bullet: string, title: string, body: string): string {
  const lines = printable(tidy(body)).split('\n');
  return [`${bullet} [ ] ${inline(title)}`, ...lines.map((line) => `  > ${line}`.trimEnd())].join('\n');
}

/** The bullet that the file's last box has. */
export function bulletOf({ document, boxes }: BoxOutline): string {
  const last = boxes.at(-1);
  return (last && /[-*+]/.exec(document.original.slice(last.start, last.mark.start))?.[0]) || '-';
}

export function appended({ document: { original } }: BoxOutline, markdown: string): string {
  return insertAfterLine(original, original.trimEnd().length, `\n\n${markdown}`);
}

export const titleOf = (file: string, { title }: BoxOutline): string => title || titleFromName(file);
