import type { Nodes } from 'mdast';
import { defused } from '../../base/defuse.js';
import { paragraph } from '../../base/markdown.js';
import { isTooDeep, nodesIn, parseMarkdown, rangeOf } from '../../base/markdown-tree.js';
import { clip, printable } from '../../base/text.js';

/** The text as one line, in which nothing is markup. */
const asPlainText = (text: string): string => defused(paragraph(text).replace(/^(\d*)([-+.)])(?= )/, '$1\\$2'));

const codeIn = (tree: Nodes): [number, number][] =>
  nodesIn(tree)
    .filter(({ type }) => type === 'code' || type === 'inlineCode')
    .map(rangeOf);

function outsideCode(text: string, change: (prose: string) => string): string {
  let [result, from] = ['', 0];
  for (const [start, end] of codeIn(parseMarkdown(text))) {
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
    const last = parseMarkdown(`${text}\n\nEnd`).children.at(-1);
    // A fence that was left open would take in all that follows.
    const closing = last?.type === 'code' ? `\n${/^ *(`+|~+)/.exec(text.slice(rangeOf(last)[0]))?.[1] ?? ''}` : '';
    return outsideCode(text + closing, defused);
  }
  return asPlainText(given);
}

/** Whether a cut inside this node would leave a mark open, or half an address. */
const isUnbreakable = ({ type }: Nodes): boolean => ['inlineCode', 'link', 'image', 'html', 'tableRow'].includes(type);

/** A fence that is cut between two of its lines, and closed. If not even one line fits, the fence is left out. */
function clipCode(text: string, start: number, limit: number): string {
  const end = text.lastIndexOf('\n', limit);
  if (end <= text.indexOf('\n', start)) return `${text.slice(0, start).trimEnd()} …`.trim();
  const marks = /^(`+|~+)/.exec(text.slice(start))?.[0];
  const indent = text.slice(text.lastIndexOf('\n', start) + 1, start).replace(/[^>]/g, ' ');
  return `${text.slice(0, end)}\n${indent}${marks ? `…\n${indent}${marks}` : '    …'}`;
}

/** The start of a text, about `limit` characters long, cut where its structure allows. */
export function clipMarkdown(text: string, limit: number): string {
  if (text.length <= limit) return text;
  // Parsing takes time, and what lies far beyond the cut hardly changes how the start is read.
  const near = text.slice(0, limit + 4000);
  if (isTooDeep(near)) return asPlainText(clip(text, limit));
  const nodes = nodesIn(parseMarkdown(near));
  const around = (at: number): Nodes[] => nodes.filter((node) => rangeOf(node)[0] < at && at < rangeOf(node)[1]);
  const code = around(limit).find(({ type }) => type === 'code');
  if (code) return clipCode(text, rangeOf(code)[0], limit);
  const space = text.slice(0, limit + 1).search(/\s\S*$/);
  const at = space > limit / 2 ? space : clip(text, limit).length - 1;
  const whole = around(at).find(isUnbreakable);
  const start = text.slice(0, whole ? rangeOf(whole)[0] : at).trimEnd();
  // The dots would keep a fence from closing.
  return `${start}${/(```|~~~)$/.test(start) ? '\n\n' : ' '}…`.trim();
}

/** A text's fenced code, and the prose around that. */
export function splitAtFences(given: string): ({ prose: string } | { code: string })[] {
  const text = printable(given);
  if (!/```|~~~/.test(text) || isTooDeep(text)) return [{ prose: given }];
  const parts: ReturnType<typeof splitAtFences> = [];
  let from = 0;
  for (const node of nodesIn(parseMarkdown(text))) {
    if (node.type !== 'code') continue;
    parts.push({ prose: text.slice(from, rangeOf(node)[0]) }, { code: node.value });
    from = rangeOf(node)[1];
  }
  return [...parts, { prose: text.slice(from) }].filter((part) => 'code' in part || part.prose.trim());
}

const wordsIn = (text: string): number => text.match(/\S+/g)?.length ?? 0;

/** Splits a text into its first whole blocks, within so many words, and the rest. */
export function splitMarkdown(text: string, words: number): [first: string, rest: string] {
  const ends = parseMarkdown(text)
    .children.filter(({ type }) => type !== 'heading')
    .map((node) => rangeOf(node)[1]);
  const end = wordsIn(text) <= words ? text.length : ends.findLast((at) => wordsIn(text.slice(0, at)) <= words);
  if (end !== undefined) return [text.slice(0, end), text.slice(end).trim()];
  const next = [...text.matchAll(/\S+/g)][words]?.index ?? text.length;
  return [inertMarkdown(clipMarkdown(text, next - 1)), text];
}
