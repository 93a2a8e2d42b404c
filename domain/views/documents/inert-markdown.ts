import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { defused } from '../../base/defuse.js';
import { paragraph } from '../../base/markdown.js';
import { bracketNestedTooDeep, lineNestedTooDeep } from '../../base/nesting.js';
import { printable } from '../../base/text.js';

/** Emphasis has no say in what is code, and takes seconds to parse where it is nested deeply. */
const WITHOUT_EMPHASIS = { disable: { null: ['attention', 'strikethrough'] } };

const parse = (text: string): Root =>
  fromMarkdown(text, { extensions: [gfm(), WITHOUT_EMPHASIS], mdastExtensions: [gfmFromMarkdown()] });

const isTooDeep = (text: string): boolean =>
  lineNestedTooDeep(text) !== null || bracketNestedTooDeep(text, /\\.|[[\]]/g) !== null;

/** The text as one line, in which nothing is markup. */
const asPlainText = (text: string): string => defused(paragraph(text).replace(/^(\d*)([-+.)])(?= )/, '$1\\$2'));
const rangeOf = ({ position }: Nodes): [number, number] => [position?.start.offset ?? 0, position?.end.offset ?? 0];

function codeIn(node: Nodes): [number, number][] {
  if (node.type === 'code' || node.type === 'inlineCode') return [rangeOf(node)];
  return 'children' in node ? node.children.flatMap(codeIn) : [];
}

function outsideCode(text: string, change: (prose: string) => string): string {
  let [result, from] = ['', 0];
  for (const [start, end] of codeIn(parse(text))) {
    result += change(text.slice(from, start)) + text.slice(start, end);
    from = end;
  }
  return result + change(text.slice(from));
}

/** Matches HTML, entities, images and Wave's own markers, unless a backslash already escapes them. */
const LIVE = /(?<=(?:^|[^\\])(?:\\\\)*)(<|&(?=#?\w+;)|!(?=\[)|\[(?=\/\/\]))/g;
const MOST_PASSES = 5;

/** Makes an agent's Markdown safe to post: outside code, it then mentions nobody, closes no issue and loads nothing. */
export function inertMarkdown(given: string): string {
  let text = printable(given).trim();
  if (isTooDeep(text)) return asPlainText(given);
  // Escaping HTML changes what counts as code inside it.
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const escaped = outsideCode(text, (prose) => prose.replace(LIVE, '\\$1'));
    if (escaped !== text) {
      text = escaped;
      continue;
    }
    const last = parse(`${text}\n\nEnd`).children.at(-1);
    // A fence that was left open would take in all that follows.
    const closing = last?.type === 'code' ? `\n${/^ *(`+|~+)/.exec(text.slice(rangeOf(last)[0]))?.[1] ?? ''}` : '';
    return outsideCode(text + closing, defused);
  }
  return asPlainText(given);
}

const wordsIn = (text: string): number => text.match(/\S+/g)?.length ?? 0;

/** Splits a text into its first whole blocks, within so many words, and the rest. */
export function splitMarkdown(text: string, words: number): [first: string, rest: string] {
  const ends = parse(text)
    .children.filter(({ type }) => type !== 'heading')
    .map((node) => rangeOf(node)[1]);
  const end = wordsIn(text) <= words ? text.length : ends.findLast((at) => wordsIn(text.slice(0, at)) <= words);
  if (end !== undefined) return [text.slice(0, end), text.slice(end).trim()];
  return [inertMarkdown(`${text.split(/\s+/).slice(0, words).join(' ')} …`), text];
}
