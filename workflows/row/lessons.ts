// Lessons only help, so a failure to read or keep them is reported and never stops a row.

import { isCancellation } from '@temporalio/workflow';
import { clip } from '../../domain/base/text.js';
import { proposedLessons } from '../../domain/row/corrections.js';
import type { GivenLesson } from '../../domain/row/ledger.js';
import { openRun } from '../../domain/row/ledger.js';
import { nothingToDoOf } from '../../domain/row/nothing-to-do.js';
import type { RowText } from '../../domain/task/plan-row.js';
import { causeOf } from '../common/activities.js';
import type { RowRun } from './row-run.js';

/** Further on, a task's text is logs and examples, in which any word may occur. */
const READ_CHARACTERS = 5000;

function notice(row: RowRun, what: string, error: unknown): [] {
  if (isCancellation(error)) throw error;
  const text = `${what}: ${causeOf(error)}`;
  if (!row.record.notices.includes(text)) row.write({ type: 'noticed', text });
  return [];
}

/** The lessons for an agent that is about to start. */
export async function recall(row: RowRun, { body }: RowText): Promise<GivenLesson[]> {
  const { job, spec, record } = row;
  if (!row.hasLessons || openRun(record)) return [];
  const files = [...spec.files, ...(record.checkout?.inspection?.changed ?? [])];
  const task = { text: clip(`${spec.title}\n${body}`, READ_CHARACTERS), files };
  const lessons = await row
    .onHome('Choose its lessons', (a) => a.recallLessons({ job, base: row.settings.defaultBranch, task }))
    .catch((error) => notice(row, 'Its agent was given no lessons', error));
  const fresh = lessons.filter(({ text }) => !row.record.lessonsGiven.some((given) => given.text === text));
  if (fresh.length) row.write({ type: 'recalled', lessons: fresh });
  return lessons;
}

/** Keeps what a landed row has taught. */
export async function learn(row: RowRun, head: string): Promise<void> {
  const { job, record } = row;
  const [proposed, used] = [proposedLessons(record), record.lessonsGiven.map(({ text }) => text)];
  if (proposed.length + used.length === 0 || nothingToDoOf(record)) return;
  const lessons = await row
    .onHome('Keep its lessons', (a) => a.keepLessons({ job, head, proposed, used }))
    .catch((error) => notice(row, 'Its lessons were not kept', error));
  if (lessons.length) row.write({ type: 'learnt', lessons });
}
