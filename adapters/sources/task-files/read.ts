import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { InputError } from '../../../domain/base/errors.js';
import { listed } from '../../../domain/base/text.js';
import { jsonLineTooDeep } from '../../../domain/config/json-file.js';
import type { Inventory } from '../../../domain/sources/common/inventory.js';
import type { SourceContent } from '../../../domain/sources/common/source-row.js';
import { planAdvice } from '../../../domain/sources/plan-document/table.js';
import { isJson, markdownFormat, parseTaskFile } from '../../../domain/sources/task-files/formats.js';
import { contentOfTaskFile } from '../../../domain/sources/task-files/rows.js';
import { chooseTag } from '../../../domain/sources/task-files/task-master.js';
import type { TaskFileRef } from '../../../domain/task/plan-row.js';
import { readTextFile } from '../../system/text-file.js';
import { isStopped } from './handouts.js';

/** What spec-kit, Kiro and OpenSpec write beside a `tasks.md`. */
const SPECS = [
  ...['spec.md', 'requirements.md', 'bugfix.md', 'proposal.md', 'plan.md', 'design.md'],
  ...['research.md', 'data-model.md', 'quickstart.md', 'contracts/', 'specs/'],
];

/** Task Master keeps its current tag in `.taskmaster/state.json`, one folder above its tasks. */
async function currentTag(root: string, path: string): Promise<string | undefined> {
  const state = await readTextFile(root, join(dirname(path), '..', 'state.json')).catch(() => '');
  return jsonLineTooDeep(state) ? undefined : parseJson(state)?.currentTag;
}

/** The source that a file is, if it is a checklist or Task Master's. */
export async function recogniseTaskFile(root: string, path: string): Promise<TaskFileRef | null> {
  const text = await readTextFile(root, path);
  if (!isJson(path)) {
    const format = markdownFormat(path, text);
    return format && { kind: 'plan', path, format };
  }
  const tag = chooseTag(path, text, await currentTag(root, path));
  if (tag !== null) return { kind: 'plan', path, format: 'task-master', ...(tag && { tag }) };
  const cause = 'it is no tasks.json of Task Master\'s, whose "tasks" each have an "id" and a "title".';
  throw new InputError([{ file: path, line: null, cause }], [planAdvice(path)]);
}

function withSpecs(root: string, path: string, content: SourceContent, inventory: Inventory | null): SourceContent {
  // At the root, specs/ holds those of every other change.
  const beside = SPECS.map((name) => join(dirname(path), name)).filter(
    (spec) => spec !== 'specs/' && existsSync(resolve(root, spec)),
  );
  const specs = beside.filter((spec) => inventory?.isFile(spec) || inventory?.isFolder(spec.replace(/\/$/, '')));
  const unseen = listed(beside.filter((spec) => !specs.includes(spec)));
  const notes = unseen ? [`Agents start from a commit, so they cannot read ${unseen} until you commit that.`] : [];
  return { ...content, rows: content.rows.map((row) => ({ ...row, specs })), notes: [...content.notes, ...notes] };
}

/** `known` are the ids of this file's rows in open waves. */
export async function readTaskFile(
  root: string,
  ref: TaskFileRef,
  known: readonly string[] = [],
  inventory: Inventory | null = null,
): Promise<SourceContent> {
  const content = contentOfTaskFile(parseTaskFile(ref, await readTextFile(root, ref.path)), known);
  for (const row of content.rows)
    if (!known.includes(row.id) && (await isStopped(root, ref, row.id, row)))
      row.withheld ??= 'it was abandoned. To run it after all, edit its text';
  return ref.format === 'numbered' ? withSpecs(root, ref.path, content, inventory) : content;
}
