import { WaveError } from '../../../domain/base/errors.js';
import { isTooLong, TOO_LONG } from '../../../domain/sources/common/source-row.js';
import { parseTaskFile } from '../../../domain/sources/task-files/formats.js';
import {
  completed,
  findTask,
  handoutOf,
  type ListedTask,
  type TaskFile,
} from '../../../domain/sources/task-files/task.js';
import type { TaskFileRef } from '../../../domain/task/plan-row.js';
import { editTextFile, readTextFile } from '../../system/text-file.js';
import { editsOfCommitted, forRow } from '../file-source.js';
import { READ_ONLY, type Source } from '../source.js';
import { loadHandout, saveHandout, saveStop } from './handouts.js';

/** The file that was read last. All of a wave's rows read the same text, one after another. */
let latest: { key: string; parsed: TaskFile } | undefined;

function parse(ref: TaskFileRef, text: string): TaskFile {
  const key = JSON.stringify(ref);
  if (latest?.key !== key || latest.parsed.original !== text) latest = { key, parsed: parseTaskFile(ref, text) };
  return latest.parsed;
}

/** The file is the user's own, so it shows only what has landed. Answers and rewrites stay in the row's record. */
export function taskFileSource(root: string, ref: TaskFileRef): Source {
  const { path } = ref;
  return {
    ...READ_ONLY,
    readText: (row, atStart) =>
      forRow(row, async () => {
        const [handout, planned] = await Promise.all([loadHandout(root, ref, row), atStart?.()]);
        const task = findTask(parse(ref, await readTextFile(root, path)), row, handout);
        if (planned?.traits && ![...planned.traits, ...(handout?.traits ?? [])].some((t) => task.traits.includes(t))) {
          // The row's id is another task's now, which must be neither worked on nor marked done.
          await saveHandout(root, ref, row, { text: planned, traits: planned.traits, parts: [] });
          return planned;
        }
        if (isTooLong(task.text)) throw new WaveError(`${path}: row ${row} ${TOO_LONG}`);
        await saveHandout(root, ref, row, handoutOf(task));
        return task.text;
      }),

    async mark(row, { flag }) {
      const find = async (): Promise<ListedTask> =>
        findTask(parse(ref, await readTextFile(root, path)), row, await loadHandout(root, ref, row));
      // No wave can take a task that has left the file.
      await saveStop(root, ref, row, flag && (await find().catch(() => null)));
    },

    complete: (row) =>
      forRow(row, async () => {
        const handout = await loadHandout(root, ref, row);
        await editTextFile(root, path, (text) => completed(parse(ref, text), row, handout));
        await saveStop(root, ref, row, null);
      }),

    async completionEdits(row, _completion, committed) {
      const handout = await loadHandout(root, ref, row);
      return editsOfCommitted(committed, path, path, (text) => completed(parse(ref, text), row, handout));
    },

    async add({ title, body }) {
      let id = '';
      await editTextFile(root, path, (before) => {
        const { tasks, withTask } = parse(ref, before);
        const text = withTask(title, body);
        const after = parse(ref, text).tasks;
        const added = after.length > tasks.length ? after.at(-1) : undefined;
        if (!added)
          throw new WaveError(
            `${path} has that task already, or ends inside a code fence or comment. Nothing was added.`,
          );
        id = added.id;
        return text;
      });
      return id;
    },
  };
}
