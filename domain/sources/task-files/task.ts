import { WaveError } from '../../base/errors.js';
import type { Rewrite, RowText } from '../../task/plan-row.js';
import type { GateFinding, Stated } from '../common/source-row.js';
import { applyEdits, type TextEdit } from '../markdown/edits.js';

/** What becomes one row: a top-level box, a phase, or a task of Task Master's. */
export interface ListedTask {
  id: string;
  /** Every id that can mean this task. Which one is shown depends on whether another task has the same title. */
  aliases: string[];
  /** What tells this task from another that has the same id. */
  traits: string[];
  title: string;
  line: number;
  done: boolean;
  withheld: string | null;
  blockers: Stated[];
  findings: GateFinding[];
  text: RowText;
  /** Marks the task itself as done. */
  ticks: TextEdit[];
  /** The task's open boxes or subtasks. */
  parts: { key: string; tick: TextEdit }[];
}

/** A user's own list of tasks, in a form that another tool or habit gave it. */
export interface TaskFile {
  file: string;
  original: string;
  title: string;
  tasks: ListedTask[];
  /** Each task waits on the one before it. */
  inOrder: boolean;
  notes: string[];
  /** The file's text with one more task at its end. */
  withTask(title: string, body: string): string;
}

/** A task as its row's agents were last given it. */
export interface Handout {
  text: RowText;
  traits: string[];
  parts: string[];
}

export const handoutOf = ({ text, traits, parts }: ListedTask): Handout => ({
  text,
  traits,
  parts: parts.map(({ key }) => key),
});

const likeness = (task: ListedTask, handout: Handout | null): number =>
  task.traits.filter((trait) => handout?.traits.includes(trait)).length;

const gone = (file: string, row: string): WaveError =>
  new WaveError(
    `${file}: the task of row ${row} was reworded or removed. If it is still there, mark it done yourself.`,
  );

export function findTask({ file, tasks }: TaskFile, row: string, handout: Handout | null): ListedTask {
  const [task, rival] = tasks
    .filter(({ aliases }) => aliases.includes(row))
    .sort((a, b) => likeness(b, handout) - likeness(a, handout));
  if (!task) throw gone(file, row);
  if (!rival || likeness(task, handout) > likeness(rival, handout)) return task;
  throw new WaveError(
    `${file}:${task.line}: row ${row} could be this task or the one on line ${rival.line}. Mark the right one done yourself.`,
  );
}

/** The file's text with the row marked done. A box that came after the handout stays open, and so does its task. */
export function completed(taskFile: TaskFile, row: string, handout: Handout | null): string {
  const task = findTask(taskFile, row, handout);
  if (handout && likeness(task, handout) === 0) throw gone(taskFile.file, row);
  const worked = task.parts.filter(({ key }) => !handout || handout.parts.includes(key));
  const edits = [...worked.map(({ tick }) => tick), ...(worked.length === task.parts.length ? task.ticks : [])];
  return applyEdits(taskFile.original, edits);
}

export function withRewrites({ body, criteria, ...rest }: RowText, rewrites: readonly Rewrite[]): RowText {
  const current = (criterion: string, index: number): string =>
    rewrites.findLast((rewrite) => rewrite.criterion === index + 1)?.text ?? criterion;
  const remark = 'Some criteria were rewritten since. Where they differ from this text, the criteria count.';
  return { ...rest, body: `${body}\n\n${remark}`, criteria: criteria.map(current) };
}

/** Agents that know these files tick them by habit, and a row that edits its own source is sent back. */
export const originNote = (file: string): string =>
  `This task is from ${file}. Leave that file alone: Wave marks it done.`;
