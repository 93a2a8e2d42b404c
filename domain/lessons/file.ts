// A lesson is one sentence about a repository that a correction has taught, with the code that shows it. Lessons are
// kept as a Markdown list that people edit too, so Wave changes only the items that it must.

import { compact, takeWhile } from 'es-toolkit';
import type { ListItem } from 'mdast';
import { blocks, bullets, fence } from '../base/markdown.js';
import { dateOf, keyOf, oneLine, splitLines } from '../base/text.js';
import type { MarkdownDoc, TextSpan } from '../sources/markdown/document.js';
import { parseDocument, spanOf } from '../sources/markdown/document.js';
import { applyEdits, replaceSpan } from '../sources/markdown/edits.js';
import type { Line } from '../sources/markdown/lines.js';
import { linesOf } from '../sources/markdown/lines.js';
import { LESSONS_FILE } from '../task/ownership.js';

export interface Lesson {
  text: string;
  /** A lesson that a person has written may cite nothing, and have no date. */
  cites: Citation | null;
  from: string;
  /** YYYY-MM-DD. */
  confirmed: string | null;
}

export interface Citation {
  file: string;
  line: number;
  /** The cited lines, without indentation and blank lines. By these they are found again. */
  code: string[];
}

export type ListedLesson = Lesson & { span: TextSpan; dateAt: number | null };

const DAYS_UNCONFIRMED = 90;

export const EMPTY_LESSONS = `# Lessons

Wave gives each agent the few of these that fit its task. Edit, add or delete any item. Wave deletes a lesson whose code is gone, or that no landed row has used for ${DAYS_UNCONFIRMED} days.
`;

const FIELD = /^[*_]*(shown by|from|confirmed)[*_]*:[*_]*\s*(.*)$/i;

function readLesson(document: MarkdownDoc, item: ListItem): ListedLesson[] {
  const [first, ...rest] = linesOf(document, item.children, 1);
  if (!first?.text || first.kind === 'code') return [];
  const field = (name: string): Line | undefined =>
    rest.find(({ kind, text }) => kind !== 'code' && FIELD.exec(text)?.[1]?.toLowerCase() === name);
  const stated = (name: string): string => FIELD.exec(field(name)?.text ?? '')?.[2] ?? '';
  const wrapped = takeWhile(rest, ({ kind, text }) => kind === 'more' && !FIELD.test(text));
  const [, file, line = 1] = /^`?(.+?)(?::(\d+))?`?$/.exec(stated('shown by')) ?? [];
  const code = splitLines(rest.find(({ kind }) => kind === 'code')?.text ?? '').map(oneLine);
  const dated = field('confirmed');
  const date = dated && /\d{4}-\d\d-\d\d/.exec(dated.text);
  return [
    {
      text: oneLine([first, ...wrapped].map(({ text }) => text).join(' ')).replace(/^\\/, ''),
      cites: file ? { file, line: Number(line), code: code.filter(Boolean) } : null,
      from: stated('from'),
      confirmed: date?.[0] ?? null,
      span: spanOf(item),
      dateAt: dated && date ? dated.start + date.index : null,
    },
  ];
}

export function readLessons(text: string): ListedLesson[] {
  const document = parseDocument(LESSONS_FILE, text);
  return document.nodes.flatMap((node) =>
    node.type === 'list' ? node.children.flatMap((item) => readLesson(document, item)) : [],
  );
}

export const hasExpired = ({ confirmed }: Lesson, now: number): boolean =>
  confirmed !== null && confirmed < dateOf(now - DAYS_UNCONFIRMED * 24 * 3_600_000);

function written({ text, cites, from, confirmed }: Lesson): string {
  const fields = [
    cites && `Shown by: \`${cites.file}:${cites.line}\`\n${fence(cites.code.join('\n'))}`,
    `From: ${oneLine(from)}`,
    `Confirmed: ${confirmed}`,
  ];
  // The sentence must not begin a heading, a fence or a further list.
  return bullets([`${text.replace(/^(?=[-+*#>~<[=_\\]|\d+[.)]|```)/, '\\')}\n${bullets(compact(fields))}`]);
}

export function withoutLessons(text: string, isGone: (lesson: Lesson) => boolean): string {
  const edits = readLessons(text)
    .filter(isGone)
    .map(({ span: { start, end } }) => ({
      start,
      end: end + (/^(\r?\n)*/.exec(text.slice(end))?.[0].length ?? 0),
      text: '',
    }));
  return applyEdits(text, edits);
}

const isSameLesson = (a: string, b: string): boolean => keyOf(a) === keyOf(b);

/** Adds the new lessons, and dates anew those that were used or learnt again. */
export function withLessons(text: string, learnt: Lesson[], used: string[], today: string): string {
  const known = readLessons(text);
  const renewed = [...used, ...learnt.map((lesson) => lesson.text)];
  const dated = applyEdits(
    text,
    known.flatMap(({ text: own, dateAt }) =>
      dateAt !== null && renewed.some((other) => isSameLesson(own, other))
        ? { start: dateAt, end: dateAt + today.length, text: today }
        : [],
    ),
  );
  const added = learnt.filter((lesson) => !known.some((other) => isSameLesson(lesson.text, other.text)));
  if (!added.length) return dated;
  const end = dated.trimEnd().length;
  return replaceSpan(
    dated,
    { start: end, end: dated.length },
    `${end ? '\n\n' : ''}${blocks(...added.map(written))}\n`,
  );
}
