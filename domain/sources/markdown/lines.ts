import type { RootContent } from 'mdast';
import { splitLines } from '../../base/text.js';
import { lineOf, type MarkdownDoc, sourceOf, spanOf, type TextSpan } from './document.js';

/** A line of a paragraph, without bullet or checkbox; or a whole block of another kind. */
export interface Line extends TextSpan {
  text: string;
  line: number;
  /** A line of kind `more` continues the line before it. */
  kind: 'paragraph' | 'bullet' | 'task' | 'more' | 'code' | 'other';
  /** How many lists the line lies in. */
  depth: number;
  indented: boolean;
  node: RootContent;
}

const CHECKBOX = /^\[[ xX]?\](?![(:])\s*/;

function paragraphLines(document: MarkdownDoc, node: RootContent, depth: number, opensItem: boolean): Line[] {
  const span = spanOf(node);
  return [...sourceOf(document, span).matchAll(/[^\r\n]+/g)].map(({ 0: raw, index }, number) => {
    const checkbox = number === 0 && opensItem ? CHECKBOX.exec(raw)?.[0] : undefined;
    const rest = raw.slice(checkbox?.length).trimStart();
    const start = span.start + index + raw.length - rest.length;
    const text = rest.trimEnd();
    const first = checkbox ? 'task' : opensItem ? 'bullet' : 'paragraph';
    const kind = number === 0 ? first : 'more';
    return {
      text,
      start,
      end: start + text.length,
      line: lineOf(node) + number,
      kind,
      depth,
      indented: rest !== raw,
      node,
    };
  });
}

function codeOf(block: string): string {
  const lines = splitLines(block);
  const isFence = (line: string, index: number): boolean =>
    (index === 0 || index === lines.length - 1) && /^\s*(```|~~~)/.test(line);
  return lines
    .filter((line, index) => !isFence(line, index))
    .join('\n')
    .trim();
}

/** Quotes, fences and comments stay whole, so that nothing in them is taken for a label or a criterion. */
export function linesOf(document: MarkdownDoc, nodes: readonly RootContent[], depth = 0): Line[] {
  return nodes.flatMap((node, index): Line[] => {
    if (node.type === 'list') return node.children.flatMap((item) => linesOf(document, item.children, depth + 1));
    if (node.type === 'paragraph') return paragraphLines(document, node, depth, depth > 0 && index === 0);
    const span = spanOf(node);
    const [kind, text] =
      node.type === 'code' ? (['code', codeOf(sourceOf(document, span))] as const) : (['other', ''] as const);
    return [{ ...span, text, line: lineOf(node), kind, depth, indented: false, node }];
  });
}

export interface Criterion extends TextSpan {
  text: string;
}

/** The list items that `opens` accepts, each with the lines that it wraps onto. */
export function itemsOf(lines: readonly Line[], opens: (line: Line) => boolean): Criterion[] {
  const items: Criterion[] = [];
  let open: Criterion | null = null;
  for (const line of lines) {
    if (opens(line)) {
      open = { start: line.start, end: line.end, text: line.text };
      items.push(open);
    } else if (open && line.kind === 'more') {
      open.text = `${open.text} ${line.text}`.trim();
      open.end = line.end;
    } else open = null;
  }
  return items.filter((item) => item.text !== '');
}
