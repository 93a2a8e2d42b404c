// What the Markdown formats share. The parser is asked only for the block structure: headings, lists, tables and
// fences. Values are then cut from the user's own text by offset, and an edit replaces just that span, so that the rest
// of the file stays byte for byte as it was.

import type { Heading, Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmTable } from 'micromark-extension-gfm-table';
import { InputError } from '../../base/errors.js';
import { lineNestedTooDeep, tooDeep } from '../../base/nesting.js';
import { oneLine, splitLines, withUnixLineEnds } from '../../base/text.js';
import { MAX_ROWS } from '../../task/plan-row.js';
import { isTooLong, TABLE_TOO_LONG, TOO_LONG } from '../common/source-row.js';

export interface TextSpan {
  start: number;
  end: number;
}

export interface MarkdownDoc {
  /** The text as the user wrote it. */
  original: string;
  /** The original with look-alike characters made plain. Offsets are the same in both. */
  text: string;
  nodes: RootContent[];
}

// Only blocks are parsed. Values are cut from the source, because `src/**/*.ts` and `__init__.py` are not emphasis.
const INLINE = [
  ...['attention', 'autolink', 'characterEscape', 'characterReference', 'codeText', 'definition'],
  ...['hardBreakEscape', 'htmlText', 'labelEnd', 'labelStartImage', 'labelStartLink'],
];

/** Even when disabled, each inline mark costs the parser time in proportion to its paragraph's length. */
function withoutInlineMarks(text: string): string {
  const marks = /[*_`[\]!&]|\\(?!\\?\|)|<(?!\/(?:pre|script|style|textarea))/g;
  return text.replace(/^([ \t>*_+\d.)-]*)(.*)$/gm, (line, lead: string, rest: string) =>
    /^(<|```|$)/.test(rest) ? line : lead.replace(/[*_](?![ \t])/g, 'x') + rest.replace(marks, 'x'),
  );
}

/** A long run of `>`, as in a pasted log, is one quote and not a hundred. */
const withoutRulers = (text: string): string => text.replace(/>{10,}/g, (run) => '>'.padEnd(run.length, 'x'));

/** The nodes give structure and positions only: their text has had its inline marks replaced. */
function parseBlocks(text: string, without: string[] = []): RootContent[] {
  const extensions = [gfmTable(), { disable: { null: [...INLINE, ...without] } }];
  return fromMarkdown(withoutInlineMarks(withoutRulers(text)), {
    extensions,
    mdastExtensions: [gfmTableFromMarkdown()],
  }).children;
}

function regularised(original: string): string {
  return original
    .replace(/^---[ \t]*\r?\n[\w-]+:.*?\n---[ \t]*$/msy, (frontMatter) => frontMatter.replace(/[^\r\n]/g, ' '))
    .replace(/[\u00a0\u2007\u202f\u3000\ufeff]/g, ' ')
    .replace(/^([ \t]*)[•◦▪‣●·–](?=[ \t])/gm, '$1-');
}

/** The parser's time grows with the square of a table's length, so only the start of a huge one is parsed. */
function refuseHugeTable(file: string, text: string): void {
  let run = 0;
  for (const line of text.matchAll(/[^\r\n]*(\r\n|\r|\n)/gy)) {
    run = line[0].includes('|') ? run + 1 : 0;
    if (run !== 2 * MAX_ROWS) continue;
    const last = parseBlocks(text.slice(0, line.index)).at(-1);
    if (last?.type !== 'table') return;
    throw new InputError([{ file, line: lineOf(last), cause: TABLE_TOO_LONG }]);
  }
}

/** Parsing a megabyte takes seconds, so a text that is plainly too long for any row is refused before that. */
function refuseHugeSection(file: string, text: string): void {
  let line = 1;
  for (const part of text.split(/^(?=#|[=-]{3})/m)) {
    if (isTooLong({ body: part.replaceAll('\r', ''), criteria: [] })) {
      throw new InputError([{ file, line, cause: `this section ${TOO_LONG}` }]);
    }
    line += splitLines(part).length - 1;
  }
}

function refuseDeepNesting(file: string, text: string): void {
  const line = lineNestedTooDeep(withoutRulers(text));
  if (line) throw new InputError([{ file, line, cause: tooDeep('its lists or quotes') }]);
}

/** `without` names the parser's constructs that are not to be recognised. */
export function parseDocument(file: string, original: string, without?: string[]): MarkdownDoc {
  const text = regularised(original);
  refuseDeepNesting(file, text);
  refuseHugeTable(file, text);
  refuseHugeSection(file, text);
  return { original, text, nodes: parseBlocks(text, without) };
}

export function spanOf(node: Nodes): TextSpan {
  return { start: node.position?.start.offset ?? 0, end: node.position?.end.offset ?? 0 };
}

export function lineOf(node: Nodes): number {
  return node.position?.start.line ?? 1;
}

/** Where a heading's or cell's content lies, without the marks around it. */
export function contentSpan(node: Extract<Nodes, { children: unknown }>): TextSpan {
  const [first, last] = [node.children[0], node.children.at(-1)];
  const { end } = spanOf(node);
  return first && last ? { start: spanOf(first).start, end: spanOf(last).end } : { start: end, end };
}

export function sourceOf(document: MarkdownDoc, { start, end }: TextSpan): string {
  return document.text.slice(start, end);
}

export function headingText(document: MarkdownDoc, heading: Heading): string {
  return oneLine(sourceOf(document, contentSpan(heading)));
}

/** The nodes under a heading, up to the next one of its rank or the first that `ends` accepts. */
export function nodesUnder(
  nodes: readonly RootContent[],
  heading: Heading,
  ends: (node: Heading) => boolean = () => false,
): RootContent[] {
  const rest = nodes.slice(nodes.indexOf(heading) + 1);
  const end = rest.findIndex((node) => node.type === 'heading' && (node.depth <= heading.depth || ends(node)));
  return end < 0 ? rest : rest.slice(0, end);
}

/** Text for a brief: the same whatever line ends the file has. */
export function tidy(text: string): string {
  return withUnixLineEnds(text).trim();
}

/** The title of a file that states none. */
export const titleFromName = (file: string): string => file.replace(/^.*\/|\.\w+$/g, '');
