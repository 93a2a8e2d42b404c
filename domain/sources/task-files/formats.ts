// Task files are lists that users keep for themselves or for another tool: a plain checklist (checklist.ts), the
// numbered tasks.md of spec-kit, Kiro or OpenSpec (numbered.ts), and Task Master's tasks.json (task-master.ts). Each is
// read into a `TaskFile`. Wave adds nothing of its own to such a file: it only ticks a task once that has landed, or
// appends a follow-up. So a task with no id is recognised again by its wording (ids.ts).

import { InputError } from '../../base/errors.js';
import { splitLines } from '../../base/text.js';
import type { TaskFileRef } from '../../task/plan-row.js';
import { type MarkdownDoc, parseDocument } from '../markdown/document.js';
import { isMeantAsPlan } from '../plan-document/table.js';
import { readChecklist } from './checklist.js';
import { isNumbered, readNumbered } from './numbered.js';
import { outlineOf } from './outline.js';
import type { TaskFile } from './task.js';
import { readTaskMaster } from './task-master.js';

/** The parser's time grows faster than a list's length. */
const MAX_LINES = 10_000;

/** A tasks.md in one of these folders lists the steps of one change, even where they have no numbers. */
const IN_SPEC_FOLDER = /(^|\/)(specs|openspec\/changes)\/.+\/tasks\.md$/;

export const isJson = (file: string): boolean => /\.jsonc?$/i.test(file);

function parseList(file: string, text: string): MarkdownDoc {
  // People indent a list under its heading, which Markdown would take for code.
  if (splitLines(text.trimEnd(), MAX_LINES + 1).length <= MAX_LINES) return parseDocument(file, text, ['codeIndented']);
  throw new InputError([{ file, line: null, cause: `a checklist has at most ${MAX_LINES} lines. Split it.` }]);
}

/** Parses only as far as the table, so that a long plan costs little and is not held to a checklist's limit. */
function hasPlanTable(file: string, text: string): boolean {
  const lines = splitLines(text);
  const header = lines.findLastIndex((line) =>
    [/\|/, /id/i, /waits|depends|blocked/i].every((part) => part.test(line)),
  );
  return header >= 0 && isMeantAsPlan(parseDocument(file, lines.slice(0, header + 2).join('\n')));
}

/** The kind of list that a Markdown file is. Null for a plan document, and for a text with no boxes. */
export function markdownFormat(file: string, text: string): 'checklist' | 'numbered' | null {
  if (!text.includes(']') || hasPlanTable(file, text)) return null;
  const outline = outlineOf(parseList(file, text));
  if (outline.boxes.length === 0 || isMeantAsPlan(outline.document)) return null;
  return isNumbered(outline) || IN_SPEC_FOLDER.test(file) ? 'numbered' : 'checklist';
}

export function parseTaskFile({ path, format, tag = '' }: TaskFileRef, text: string): TaskFile {
  switch (format) {
    case 'checklist':
      return readChecklist(path, outlineOf(parseList(path, text)));
    case 'numbered':
      return readNumbered(path, outlineOf(parseList(path, text)));
    case 'task-master':
      return readTaskMaster(path, text, tag);
  }
}
