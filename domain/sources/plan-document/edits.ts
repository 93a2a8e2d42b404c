import { WaveError } from '../../base/errors.js';
import { blocks, inline } from '../../base/markdown.js';
import type { Completion } from '../../row/completion.js';
import type { RecordedAnswer, Rewrite, RowText, SourceMark } from '../../task/plan-row.js';
import { type PlanState, planStateOf } from '../../task/plan-row.js';
import { type MarkdownDoc, spanOf, type TextSpan } from '../markdown/document.js';
import {
  addAnswer,
  appendBlock,
  applyEdits,
  endOfLine,
  insertAfterLine,
  replaceCriterion,
  replaceSpan,
  rewritten,
  type TextEdit,
  tickCriteria,
} from '../markdown/edits.js';
import { parseLabelled } from '../markdown/labels.js';
import { proseOf } from '../markdown/prose.js';
import { meansNone } from '../markdown/values.js';
import { sectionText } from './read.js';
import { findSections, type PlanSection } from './sections.js';
import { readTable, type TableEntry, withTableRow } from './table.js';

function addedToCell(text: string, { start, end }: TextSpan, addition: string): TextEdit {
  const written = text.slice(start, end);
  if (written) return { start, end, text: meansNone(written) ? addition : `${written}, ${addition}` };
  // An empty cell's span lies at its very end, which in the last column is behind the closing pipe.
  const closing = endOfLine(text, end) === end ? text.lastIndexOf('|', end - 1) : end;
  return { start: text.lastIndexOf('|', closing - 1) + 1, end: closing, text: ` ${addition} ` };
}

/** A plan document, parsed once for any number of its rows. A fault in one row does not matter to the others. */
export class ParsedPlan {
  readonly document: MarkdownDoc;
  private readonly entries: TableEntry[];
  private readonly sections: Map<string, PlanSection>;

  constructor(
    readonly file: string,
    readonly original: string,
  ) {
    this.document = parseLabelled(file, original);
    const { table, entries } = readTable(file, this.document);
    this.entries = entries;
    const ids = entries.map(({ id }) => id);
    this.sections = findSections(this.document, ids, table);
  }

  /** The plan with a new row, which waits for a person so that no campaign takes it unasked. */
  withTask(title: string, body: string): { id: string; text: string } {
    const numbers = this.entries.map(({ id }) => Number(/^F(\d+)$/i.exec(id)?.[1] ?? 0));
    const id = `F${Math.max(0, ...numbers) + 1}`;
    const cells = { id, 'Waits on': 'external: your word to do it', state: 'not started' };
    // Quoted, so that no line of it is read as a label or a heading.
    const section = blocks(
      `## ${id}: ${inline(title)}`,
      body.trim().replace(/^/gm, '> ').replace(/ $/gm, ''),
      `- [ ] ${inline(title)}`,
    );
    return { id, text: appendBlock(withTableRow(this.file, this.original, this.document, cells), section) };
  }

  find(id: string): { entry: TableEntry; section: PlanSection | undefined } {
    const [entry, twin] = this.entries.filter((other) => other.id.toLowerCase() === id.toLowerCase());
    if (!entry) throw new WaveError(`${this.file}: row ${id} is no longer in the table. Put it back.`);
    if (twin) throw new WaveError(`${this.file}:${twin.line}: row ${id} is in the table twice. Keep one.`);
    return { entry, section: this.sections.get(id.toLowerCase()) };
  }

  textOf(id: string): RowText {
    return sectionText(this.document, this.section(id));
  }

  answered(id: string, answer: RecordedAnswer): string {
    return addAnswer(this.original, this.endOf(id), this.textOf(id).body, answer);
  }

  rewritten(id: string, rewrite: Rewrite): string {
    const section = this.section(id);
    if (section.tasks.length > 0 || rewrite.criterion !== 1)
      return replaceCriterion(this.original, section.tasks, rewrite);
    // The section's text was the one criterion. A task takes its place, or outranks a text of several parts.
    const task = `- [ ] ${rewritten(rewrite)}`;
    const prose = proseOf(this.document, section.rest);
    const [first, last] = [prose[0], prose.at(-1)];
    const whole = first && spanOf(first.node);
    const isOneParagraph = first?.kind === 'paragraph' && first.depth === 0 && last?.node === first.node;
    if (whole && isOneParagraph && last.line - first.line === prose.length - 1) {
      return replaceSpan(this.original, { start: whole.start, end: last.end }, task);
    }
    return insertAfterLine(this.original, this.endOf(id), `\n\n${task}`);
  }

  private section(id: string): PlanSection {
    const { entry, section } = this.find(id);
    if (section && !section.rival) return section;
    const has = section ? 'two sections' : 'no section';
    throw new WaveError(`${this.file}:${entry.line}: row ${entry.id} has ${has}. Give it one.`);
  }

  private endOf(id: string): number {
    const { nodes, heading } = this.section(id);
    const { end } = spanOf(nodes.findLast((node) => node.type !== 'thematicBreak') ?? heading);
    return this.original.slice(0, end).trimEnd().length;
  }
}

/**
 * A plan document with the states that Wave has written into it since it was parsed. Each edit returns the new text
 * without parsing it again, since that would make a wave's cost grow with the square of its rows.
 */
export class MarkedPlan {
  /** The document as it is now. */
  text: string;
  /** The document before its last edit, which a reader of the file may still get while that edit is saved. */
  before: string | undefined;
  /** The document as it was parsed, but for ticks, which move no offset. */
  private ticked: string;
  private readonly marks = new Map<TableEntry, { state: PlanState; edits: TextEdit[] }>();

  constructor(readonly parsed: ParsedPlan) {
    this.text = parsed.original;
    this.ticked = parsed.original;
  }

  mark(row: string, mark: SourceMark): string {
    const { entry } = this.parsed.find(row);
    const state = this.stateOf(entry);
    if (!state) {
      const { id, line } = entry;
      throw new WaveError(`${this.parsed.file}:${line}: row ${id} has a state that Wave cannot read, so it was left.`);
    }
    const wanted = planStateOf(mark);
    // Wave never writes PARTIAL, so it is the user's word.
    if (state === wanted || state === 'DONE' || state === 'PARTIAL') return this.text;
    return this.write(entry, wanted, [{ ...entry.stateCell, text: wanted }]);
  }

  complete(row: string, { date, commit, pr, met, unneeded }: Completion): string {
    const { entry, section } = this.parsed.find(row);
    if (this.stateOf(entry) === 'DONE') return this.text;
    this.ticked = tickCriteria(this.ticked, section?.tasks ?? [], met);
    const landed = pr.startsWith('http') ? pr : commit.slice(0, 10);
    const proof = unneeded ? `${inline(unneeded.headline)}, at ${landed}` : landed;
    const edits: TextEdit[] = [{ ...entry.stateCell, text: `DONE ${date}` }];
    if (entry.proofCell) edits.push(addedToCell(this.ticked, entry.proofCell, proof));
    return this.write(entry, 'DONE', edits);
  }

  private stateOf(entry: TableEntry): TableEntry['state'] {
    return this.marks.get(entry)?.state ?? entry.state;
  }

  private write(entry: TableEntry, state: PlanState, edits: TextEdit[]): string {
    this.marks.set(entry, { state, edits });
    const all = [...this.marks.values()].flatMap((mark) => mark.edits);
    [this.before, this.text] = [this.text, applyEdits(this.ticked, all)];
    return this.text;
  }
}
