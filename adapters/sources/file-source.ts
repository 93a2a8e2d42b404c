import { mkdir, rename, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { asWaveError, InputError, messageOf, WaveError } from '../../domain/base/errors.js';
import { blocks, inline } from '../../domain/base/markdown.js';
import { slugOfWords } from '../../domain/base/text.js';
import type { StoreConfig } from '../../domain/config/store.js';
import type { Completion } from '../../domain/row/completion.js';
import { isTooLong, TOO_LONG } from '../../domain/sources/common/source-row.js';
import { IssueRow } from '../../domain/sources/issue/edits.js';
import { appendBlock } from '../../domain/sources/markdown/edits.js';
import { MarkedPlan, ParsedPlan } from '../../domain/sources/plan-document/edits.js';
import type { FileEdit, Snapshot } from '../../domain/task/plan-row.js';
import { editTextFile, keepingByteOrderMark, readTextFile } from '../system/text-file.js';
import { chooseSlug, findIssueFile, issueFolder, listIssues } from './issue-folder.js';
import { READ_ONLY, type Source } from './source.js';

type RowInFile = Pick<IssueRow, 'text' | 'marked' | 'answered' | 'rewritten' | 'completed'>;

/** How a source keeps its rows in files: all in one plan, or each in a file of its own. */
interface Layout {
  add: Source['add'];
  fileOf(row: string): Promise<string>;
  open(file: string, text: string, row: string): RowInFile;
  /** Where a row's file lies while it is open, and once it is closed. */
  places(file: string): { open: string; closed: string };
}

/** Reads or edits a running row's file. Whatever goes wrong is a WaveError, which trying again at once will not cure. */
export async function forRow<T>(row: string, act: () => Promise<T>): Promise<T> {
  try {
    return await act();
  } catch (error) {
    if (error instanceof WaveError) throw error;
    if (error instanceof InputError) throw asWaveError(error);
    throw new WaveError(`The file of row ${row} cannot be read or updated: ${messageOf(error)}`);
  }
}

/** The edits that change a committed file, and move it from `before` to `after` if those differ. */
export async function editsOfCommitted(
  committed: Snapshot,
  before: string,
  after: string,
  change: (text: string) => string,
): Promise<FileEdit[]> {
  const original = await committed.read(before);
  if (original === null) return [];
  let text: string;
  try {
    text = keepingByteOrderMark(original, change);
  } catch {
    // The row is only in the user's uncommitted copy, so its record is theirs to commit too.
    return [];
  }
  if (before === after) return text === original ? [] : [{ path: after, text }];
  return [
    { path: before, text: null },
    { path: after, text },
  ];
}

function fileSource(root: string, { add, fileOf, open, places }: Layout): Source {
  const inFile = <T>(row: string, act: (file: string) => Promise<T>): Promise<T> =>
    forRow(row, async () => act(await fileOf(row)));
  const edit = (row: string, change: (found: RowInFile) => string): Promise<void> =>
    inFile(row, (file) => editTextFile(root, file, (text) => change(open(file, text, row))));

  function replay(file: string, committed: string, row: string, completion: Completion): string {
    let text = committed;
    for (const answer of completion.answers) text = open(file, text, row).answered(answer);
    for (const rewrite of completion.rewrites) text = open(file, text, row).rewritten(rewrite);
    return open(file, text, row).completed(completion);
  }

  return {
    ...READ_ONLY,
    add,
    readText: (row) =>
      inFile(row, async (file) => {
        const text = open(file, await readTextFile(root, file), row).text();
        if (isTooLong(text)) throw new WaveError(`${file}: row ${row} ${TOO_LONG}`);
        return text;
      }),
    mark: (row, mark) => edit(row, (found) => found.marked(mark)),
    recordAnswer: (row, answer) => edit(row, (found) => found.answered(answer)),
    rewriteCriterion: (row, rewrite) => edit(row, (found) => found.rewritten(rewrite)),
    append: (row, markdown) => inFile(row, (file) => editTextFile(root, file, (text) => appendBlock(text, markdown))),

    async complete(row, completion) {
      await edit(row, (found) => found.completed(completion));
      await inFile(row, async (file) => {
        const closed = join(root, places(file).closed);
        if (places(file).closed === file) return;
        await mkdir(dirname(closed), { recursive: true });
        await rename(join(root, file), closed);
      });
    },

    completionEdits: (row, completion, committed) =>
      inFile(row, (file) => {
        const { open: before, closed: after } = places(file);
        return editsOfCommitted(committed, before, after, (text) => replay(before, text, row, completion));
      }),
  };
}

/** The plans that were read last: the file, and its committed text. A wave's rows mark the same plan in turn, so it is parsed once. */
let latest: MarkedPlan[] = [];

function openPlanRow(file: string, text: string, row: string): RowInFile {
  const marked = (fits = (plan: MarkedPlan): boolean => plan.text === text): MarkedPlan => {
    const known = latest.find((plan) => plan.parsed.file === file && fits(plan));
    const plan = known ?? new MarkedPlan(new ParsedPlan(file, text));
    latest = [plan, ...latest.filter((other) => other !== plan)].slice(0, 2);
    return plan;
  };
  return {
    text: () => marked((plan) => plan.text === text || plan.before === text).parsed.textOf(row),
    marked: (mark) => marked().mark(row, mark),
    answered: (answer) => new ParsedPlan(file, text).answered(row, answer),
    rewritten: (rewrite) => new ParsedPlan(file, text).rewritten(row, rewrite),
    completed: (completion) => marked().complete(row, completion),
  };
}

export const planSource = (root: string, path: string): Source =>
  fileSource(root, {
    async add({ title, body }) {
      let added = '';
      await editTextFile(root, path, (before) => {
        const { id, text } = new ParsedPlan(path, before).withTask(title, body);
        added = id;
        return text;
      });
      return added;
    },
    fileOf: async () => path,
    open: openPlanRow,
    places: (file) => ({ open: file, closed: file }),
  });

export const markdownSource = (root: string, store: StoreConfig): Source =>
  fileSource(root, {
    async add({ title, body }) {
      const folder = await chooseSlug(root, store);
      const last = (await listIssues(root, folder)).issues.at(-1)?.id ?? '00';
      const id = String(Number(last) + 1).padStart(last.length, '0');
      const text = blocks(`# ${inline(title)}`, '**Status:** needs-triage', body.trim().replace(/^/gm, '> '));
      await writeFile(join(root, issueFolder(folder), `${id}-${slugOfWords(title) || 'task'}.md`), `${text}\n`, {
        flag: 'wx',
      });
      return id;
    },
    fileOf: (row) => findIssueFile(root, store, row),
    open: (file, text) => new IssueRow(file, text),
    places(file) {
      const folder = dirname(file).replace(/\/done$/, '');
      return { open: `${folder}/${basename(file)}`, closed: `${folder}/done/${basename(file)}` };
    },
  });
