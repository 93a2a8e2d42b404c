import { InputError } from '../../base/errors.js';
import { MAX_ROWS } from '../../task/plan-row.js';
import { blankRow, fail, type SourceContent, type SourceRow } from '../common/source-row.js';
import type { ListedTask, TaskFile } from './task.js';

/** A task keeps the id under which a wave took it, though another with its title has come or gone since. */
function underKnownIds(tasks: readonly ListedTask[], known: readonly string[]): ListedTask[] {
  const holders = new Map<string, ListedTask>();
  return tasks.map((task) => {
    const id = task.done ? undefined : task.aliases.find((alias) => known.includes(alias));
    if (id === undefined || task.aliases.length === 1) return task;
    if (holders.has(id)) return { ...task, withheld: `it has the title of ${id}, which a wave has taken` };
    holders.set(id, task);
    return { ...task, id };
  });
}

/** A task file's rows. `known` are the ids of this file's rows in open waves. */
export function contentOfTaskFile(
  { file, title, tasks, inOrder, notes }: TaskFile,
  known: readonly string[] = [],
): SourceContent {
  if (tasks.filter(({ done }) => !done).length > MAX_ROWS) {
    const cause = `it has more than ${MAX_ROWS} open tasks, which is all that a plan holds. Split it into several files.`;
    throw new InputError([{ file, line: null, cause }]);
  }
  const rows = new Map<string, SourceRow>();
  let before: string | null = null;
  for (const { id, line, title, done, withheld, text, findings, blockers } of underKnownIds(tasks, known)) {
    const waits = inOrder && before ? [{ value: before, line }] : blockers;
    const row = { ...blankRow({ id, file, line }), title, done, withheld, text, blockers: waits, findings };
    const twin = rows.get(id.toLowerCase());
    const clash = twin && fail('id', line, `is in the file twice, here and on line ${twin.line}. Change one.`);
    rows.set(id.toLowerCase(), clash ? { ...(done ? twin : row), findings: [clash] } : row);
    if (!done) before = id;
  }
  return { title, rows: [...rows.values()], problems: [], notes };
}
