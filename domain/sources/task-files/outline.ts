import type { RootContent } from 'mdast';
import { oneLine } from '../../base/text.js';
import { headingText, lineOf, type MarkdownDoc, sourceOf, spanOf, type TextSpan } from '../markdown/document.js';
import { plain } from '../markdown/values.js';

export interface BoxSection extends TextSpan {
  title: string;
  line: number;
  depth: number;
}

/** A checkbox, with all that is indented under it. */
export interface Box extends TextSpan {
  /** The first line, without bullet and box. */
  title: string;
  /** The first line and those that it wraps onto. */
  text: string;
  line: number;
  /** `unclear` is a mark such as `[-]`, which means "begun" to one tool and "dropped" to another. */
  state: 'open' | 'ticked' | 'unclear';
  /** What lies between the brackets. */
  mark: TextSpan;
  /** The boxes within this one, at any depth. */
  nested: Box[];
  /** The headings above the box, outermost first. */
  sections: BoxSection[];
  /** The paragraph and the plain bullets that lead to the box. */
  leads: string[];
}

export interface BoxOutline {
  document: MarkdownDoc;
  /** The heading that stands over the whole file, which is not among the sections. */
  title: string | null;
  sections: BoxSection[];
  /** The boxes that lie in no other box. */
  boxes: Box[];
}

/** A line of a paragraph, or a whole block of another kind. */
interface Entry extends TextSpan {
  kind: 'item' | 'paragraph' | 'more' | 'block';
  line: number;
  indent: number;
  text: string;
  box: Pick<Box, 'state' | 'mark'> | null;
}

// People leave out the bullet, or the space after it. Kiro marks an optional task with a star.
const BOX =
  /^((?:[-*+]|\d+[.)])?[ \t]*\\?\[)([ \t]*(?:([xх×✓✔✅☑]\ufe0f?)|([-~/>?!]))?[ \t]*)\\?\](?!\()(?:\\?\*(?=\s))?/iu;

/** Code, such as `[]string`, or the `[]` that an item's text happens to wrap at. */
const isCode = (line: string, wraps: boolean): boolean =>
  /^(?:[-*+]|\d+[.)])?[ \t]*\[\]\S/.test(line) || (wraps && line.startsWith('[]'));

const cleaned = (text: string): string => oneLine(text.replace(/<!--.*?-->/g, ''));

function placeOf({ text }: MarkdownDoc, offset: number): Pick<Entry, 'start' | 'indent'> {
  let start = offset;
  while (start > 0 && !'\r\n'.includes(text.charAt(start - 1))) start--;
  const blank = /^[ \t]*/.exec(text.slice(start, offset + 80))?.[0] ?? '';
  return { start, indent: blank.replaceAll('\t', '    ').length };
}

function lineEntries(document: MarkdownDoc, node: RootContent, opensItem: boolean): Entry[] {
  const span = spanOf(node);
  return [...sourceOf(document, span).matchAll(/[^\r\n]+/g)].map(({ 0: raw, index }, number) => {
    const offset = span.start + index;
    const found = isCode(raw.trimStart(), opensItem && number > 0) ? null : BOX.exec(raw.trimStart());
    const [whole = '', before = '', inside = '', tick, other] = found ?? [];
    const start = offset + raw.length - raw.trimStart().length + before.length;
    const state = tick ? 'ticked' : other ? 'unclear' : 'open';
    return {
      ...placeOf(document, offset),
      end: offset + raw.length,
      kind: whole || (number === 0 && opensItem) ? 'item' : number === 0 ? 'paragraph' : 'more',
      line: lineOf(node) + number,
      text: cleaned(raw.trimStart().slice(whole.length)),
      box: whole ? { state, mark: { start, end: start + inside.length } } : null,
    };
  });
}

/** Quotes, fences and comments stay whole, so that no box in them is a task. */
function entriesOf(document: MarkdownDoc, node: RootContent, opensItem = false): Entry[] {
  if (node.type === 'list')
    return node.children.flatMap((item) => item.children.flatMap((child, at) => entriesOf(document, child, at === 0)));
  // A lone dash under an item's text makes a heading of it.
  if (node.type === 'paragraph' || node.type === 'heading') return lineEntries(document, node, opensItem);
  const { start, end } = spanOf(node);
  return [{ ...placeOf(document, start), end, kind: 'block', line: lineOf(node), text: '', box: null }];
}

/** Nests by indentation as a reader sees it, where Markdown asks for the width of the bullet. */
function boxesOf(entries: readonly Entry[], sections: BoxSection[]): Box[] {
  const boxes: Box[] = [];
  let open: { entry: Entry; box: Box | null }[] = [];
  let lead = '';
  let wrapping: Box | null = null;
  for (const entry of entries) {
    const { kind, text, start, end, line } = entry;
    if (kind !== 'more') open = open.filter((parent) => entry.indent >= parent.entry.indent + 2);
    const parents = open.flatMap(({ box }) => box ?? []);
    for (const parent of parents) parent.end = end;
    if (kind === 'paragraph' && open.length === 0) lead = text;
    if (kind === 'more' && wrapping) {
      wrapping.title ||= text;
      wrapping.text = `${wrapping.text} ${text}`.trim();
    }
    if (kind !== 'more') wrapping = null;
    if (kind !== 'item') continue;
    const leads = [lead, ...open.map((parent) => parent.entry.text)].filter(Boolean);
    wrapping = entry.box && { ...entry.box, start, end, line, title: text, text, nested: [], sections, leads };
    if (wrapping)
      for (const list of parents.length > 0 ? parents.map(({ nested }) => nested) : [boxes]) list.push(wrapping);
    open.push({ entry, box: wrapping });
  }
  // An empty box is a place for the next task.
  return boxes.flatMap((box) => {
    const nested = box.nested.filter(({ title }) => title);
    const title = box.title || nested[0]?.title;
    return title ? [{ ...box, title, text: box.text || title, nested }] : [];
  });
}

export function outlineOf(document: MarkdownDoc): BoxOutline {
  const headings = document.nodes.filter((node) => node.type === 'heading');
  const top = headings[0]?.depth === 1 && headings.filter(({ depth }) => depth === 1).length === 1 ? headings[0] : null;
  const titleOf = (heading: (typeof headings)[number]): string => plain(cleaned(headingText(document, heading)));
  const sections: BoxSection[] = [];
  const runs: { above: BoxSection[]; entries: Entry[] }[] = [{ above: [], entries: [] }];
  for (const node of document.nodes) {
    const { above, entries } = runs.at(-1) as (typeof runs)[number];
    if (node.type !== 'heading') {
      for (const entry of entriesOf(document, node)) entries.push(entry);
    } else if (node !== top) {
      const { start } = spanOf(node);
      const section = { title: titleOf(node), line: lineOf(node), depth: node.depth, start, end: document.text.length };
      for (const ended of above) if (ended.depth >= node.depth) ended.end = start;
      sections.push(section);
      runs.push({ above: [...above.filter(({ depth }) => depth < node.depth), section], entries: [] });
    }
  }
  const boxes = runs.flatMap(({ above, entries }) => boxesOf(entries, above));
  return { document, title: top && titleOf(top), sections, boxes };
}
