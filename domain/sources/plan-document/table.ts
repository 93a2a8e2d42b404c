import { uniq } from 'es-toolkit';
import type { Table, TableRow } from 'mdast';
import { InputError, type Problem } from '../../base/errors.js';
import { NAME_PATTERN } from '../../base/ids.js';
import { clip, keyOf, shellWord } from '../../base/text.js';
import type { PlanState } from '../../task/plan-row.js';
import { MAX_ROWS } from '../../task/plan-row.js';
import { TABLE_TOO_LONG } from '../common/source-row.js';
import { contentSpan, lineOf, type MarkdownDoc, sourceOf, spanOf, type TextSpan } from '../markdown/document.js';
import { insertAfterLine } from '../markdown/edits.js';
import { hasOpenSpan, meansNone, plain, unlinked } from '../markdown/values.js';

export interface TableEntry {
  id: string;
  line: number;
  /** From a `title` column, if there is one. */
  title: string;
  waitsOn: string;
  /** Null when the state cannot be read, which is then among the table's problems. */
  state: PlanState | null;
  stateCell: TextSpan;
  /** Null where the table has no such column. */
  proofCell: TextSpan | null;
}

interface Cell extends TextSpan {
  text: string;
}

const COLUMNS = {
  id: ['id'],
  'Waits on': ['waitson', 'dependson', 'blockedby'],
  state: ['state', 'status'],
};
const STATES: [RegExp, PlanState][] = [
  [/^(not[\s_-]*started|to[\s-]?do)/, 'not started'],
  [/^running/, 'running'],
  [/^done/, 'DONE'],
  [/^partial/, 'PARTIAL'],
  [/^stopped/, 'STOPPED'],
];

/** Markdown ends a cell at a pipe even inside backticks. The author did not mean that, so the parts are joined. */
function cellsOf(document: MarkdownDoc, row: TableRow | undefined, width = Number.POSITIVE_INFINITY): Cell[] {
  const cells: Cell[] = [];
  for (const node of row?.children ?? []) {
    const span = contentSpan(node);
    const open = (row?.children.length ?? 0) > width && hasOpenSpan(cells.at(-1)?.text ?? '') ? cells.pop() : null;
    const whole = { start: open?.start ?? span.start, end: span.end };
    cells.push({ ...whole, text: sourceOf(document, whole) });
  }
  return cells;
}

function headerOf(document: MarkdownDoc, table: Table): string[] {
  return cellsOf(document, table.children[0]).map((cell) => keyOf(cell.text));
}

function columnOf(header: readonly string[], spellings: readonly string[]): number {
  return spellings.map((spelling) => header.indexOf(spelling)).find((index) => index >= 0) ?? -1;
}

function findTable(file: string, document: MarkdownDoc): Table {
  const tables = document.nodes
    .filter((node) => node.type === 'table')
    .map((table) => {
      const header = headerOf(document, table);
      const missing = Object.entries(COLUMNS).filter(([, spellings]) => columnOf(header, spellings) < 0);
      const doubled = Object.values(COLUMNS).flatMap(([name = '']) => header.filter((key) => key === name).slice(1));
      return { table, missing: missing.map(([name]) => name), doubled };
    });
  const refuse = (table: Table | undefined, cause: string): InputError =>
    new InputError([{ file, line: table ? lineOf(table) : null, cause }]);
  const [found, second] = tables.filter(({ missing }) => missing.length === 0);
  if (found && second)
    throw refuse(second.table, `a second plan table; the first is on line ${lineOf(found.table)}. Keep one.`);
  if (found?.doubled.length) throw refuse(found.table, `the table has two "${found.doubled[0]}" columns. Rename one.`);
  if (found && found.table.children.length <= MAX_ROWS + 1) return found.table;
  if (found) throw refuse(found.table, TABLE_TOO_LONG);
  const near = tables.find(({ missing }) => missing.length === 1);
  if (near) {
    const cause = `the table has no "${near.missing[0]}" column. It needs "id", "Waits on" and "state".`;
    throw new InputError(
      [{ file, line: lineOf(near.table), cause }],
      isMeantAsPlan(document) ? [] : [planAdvice(file)],
    );
  }
  const cause = 'there is no table with the header "| id | Waits on | state |" and "|---|---|---|" under it.';
  if (isMeantAsPlan(document)) throw refuse(undefined, cause);
  throw new InputError(
    [{ file, line: null, cause: `${cause} Nor is there a checklist of "- [ ] …" items.` }],
    [planAdvice(file)],
  );
}

export const planAdvice = (file: string): string => `An agent can turn it into a plan: wave prepare ${shellWord(file)}`;

/**
 * Whether a document looks like a plan. Also true of a plan whose table is broken, so that its criteria are never run
 * as a checklist.
 */
export function isMeantAsPlan(document: MarkdownDoc): boolean {
  return document.nodes.some((node) => {
    if (node.type === 'table') {
      const header = headerOf(document, node);
      const missing = Object.values(COLUMNS).filter((spellings) => columnOf(header, spellings) < 0).length;
      return missing === 0 || (missing === 1 && (header.includes('waitson') || header.includes('state')));
    }
    const text = node.type === 'paragraph' || node.type === 'heading' ? sourceOf(document, spanOf(node)) : '';
    return /^[\s|*]*(id[\s|*,;]+waits on|owns\**:)/im.test(text);
  });
}

function readState(cell: string): PlanState | null {
  const words = cell.toLowerCase().replace(/^[^a-z~]+/, '');
  return STATES.find(([start]) => start.test(words) && !/^[a-z?]/.test(words.replace(start, '')))?.[1] ?? null;
}

/** Rows below a blank line are no longer in the table, and would otherwise be dropped in silence. */
function strayRows(file: string, document: MarkdownDoc, table: Table): Problem[] {
  const after = document.nodes.slice(document.nodes.indexOf(table) + 1).filter((node) => node.type !== 'html');
  const [next] = after;
  if (next?.type !== 'paragraph' || !/^[^`\n]*\|.*\|/.test(sourceOf(document, spanOf(next)))) return [];
  return [{ file, line: lineOf(next), cause: 'this row is cut off from the table. Remove the lines between them.' }];
}

export function readTable(
  file: string,
  document: MarkdownDoc,
): { table: Table; entries: TableEntry[]; problems: Problem[] } {
  const table = findTable(file, document);
  const header = headerOf(document, table);
  const columns = Object.values(COLUMNS).map((spellings) => columnOf(header, spellings));
  const entries: TableEntry[] = [];
  const problems = strayRows(file, document, table);
  for (const row of table.children.slice(1)) {
    const cells = cellsOf(document, row, header.length);
    const [idCell, waitsCell, stateCell] = columns.map((column) => cells[column]);
    const [id, line] = [plain(idCell?.text ?? '').replace(/^#/, ''), lineOf(row)];
    const isProse = !sourceOf(document, spanOf(row)).includes('|') && !NAME_PATTERN.test(id);
    if (isProse || cells.every((cell) => meansNone(cell.text))) continue;
    const state = readState(stateCell?.text ?? '');
    const refuse = (cause: string): number => problems.push({ file, line, cause });
    if (cells.slice(header.length).some((cell) => cell.text) && Math.max(...columns) >= columns.length) {
      refuse('this row has more cells than the header. Write a pipe inside a cell as "\\|".');
    } else if (!NAME_PATTERN.test(id)) {
      refuse(`"${clip(id, 90)}" cannot be a row's id. Use up to 80 letters, digits, ".", "-" and "_", as in "W1".`);
    } else {
      const has = stateCell?.text ? `the state "${clip(stateCell.text, 60)}"` : 'no state';
      if (!state)
        refuse(`row ${id} has ${has}. Write "not started", "running", "DONE <date>", "PARTIAL" or "STOPPED".`);
      const title = plain(cells[header.indexOf('title')]?.text ?? '');
      const proofCell = cells[header.indexOf('proof')] ?? null;
      entries.push({
        id,
        line,
        title,
        waitsOn: waitsCell?.text ?? '',
        state,
        stateCell: stateCell ?? spanOf(row),
        proofCell,
      });
    }
  }
  return { table, entries, problems };
}

/**
 * The blockers in a "Waits on" cell. `idOf` gives the table's spelling of an id. A word that it does not know is kept,
 * for readiness to report.
 */
export function readWaitsOn(
  cell: string,
  idOf: (word: string) => string | undefined,
): { ids: string[]; external: string | null } {
  const ids: string[] = [];
  const acts: string[] = [];
  const wordsOf = (piece: string): string[] =>
    unlinked(piece)
      .replace(/\([^()]*\)/g, ' ')
      .split(/[\s+&/]+/)
      .map((word) => plain(word).replace(/^[*`#]+|[*`.]{1,8}$/g, ''))
      .filter((word) => idOf(word) || (!meansNone(word) && word.toLowerCase() !== 'and'));
  const text = meansNone(cell) ? '' : plain(cell.replace(/<br\s?\/?>/gi, ';'));
  for (const [index, part] of text.split(/[*_`]{0,5}\bexternal[*_`]*\s*[:：](?:[*_`]+(?=\s))?/i).entries()) {
    const pieces = part.split(/[,;，、]/);
    const isAct = (piece: string, at: number): boolean => index > 0 && (at === 0 || !wordsOf(piece).every(idOf));
    if (index > 0) acts.push(plain(pieces.filter(isAct).join(',')) || 'something outside the plan');
    ids.push(...pieces.filter((piece, at) => !isAct(piece, at)).flatMap(wordsOf));
  }
  return { ids: uniq(ids.map((word) => idOf(word) ?? word)), external: acts.join('; ') || null };
}

/** The document with one more row at the end of its table. */
export function withTableRow(
  file: string,
  original: string,
  document: MarkdownDoc,
  cells: Record<keyof typeof COLUMNS, string>,
): string {
  const table = findTable(file, document);
  const header = headerOf(document, table);
  const names = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];
  const row = header.map((_, index) =>
    names.flatMap((name) => (columnOf(header, COLUMNS[name]) === index ? cells[name] : [])).join(''),
  );
  return insertAfterLine(original, spanOf(table).end, `\n| ${row.join(' | ')} |`);
}
