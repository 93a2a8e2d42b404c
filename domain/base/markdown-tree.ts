// Markdown as a forge reads it, inline marks included. Workflows import none of this, since the parser is large.

import { uniq } from 'es-toolkit';
import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { withoutHtmlComments } from './markdown.js';
import { bracketNestedTooDeep, lineNestedTooDeep } from './nesting.js';
import { hasPictureExtension } from './pictures.js';

/** Emphasis has no say in what is code, and takes seconds to parse where it is nested deeply. */
const WITHOUT_EMPHASIS = { disable: { null: ['attention', 'strikethrough'] } };

export const parseMarkdown = (text: string): Root =>
  fromMarkdown(text, { extensions: [gfm(), WITHOUT_EMPHASIS], mdastExtensions: [gfmFromMarkdown()] });

export const isTooDeep = (text: string): boolean =>
  lineNestedTooDeep(text) !== null || bracketNestedTooDeep(text, /\\.|[[\]]/g) !== null;

export const rangeOf = ({ position }: Nodes): [number, number] => [
  position?.start.offset ?? 0,
  position?.end.offset ?? 0,
];

/** The node and all below it, in the order of the text. */
export const nodesIn = (node: Nodes): Nodes[] => [node, ...('children' in node ? node.children.flatMap(nodesIn) : [])];

/** A tracker takes no longer text, and a longer one is slow to parse. */
const MOST_CHARACTERS = 100_000;
const IMG = /<img\s(?:[^>]*?\s)?src\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/gi;

/** The addresses of the `<img>` tags in some HTML. */
export const imgSources = (html: string): string[] =>
  [...withoutHtmlComments(html).matchAll(IMG)].map(([, ...forms]) => forms.join('').replaceAll('&amp;', '&'));

/** The addresses of the pictures that a text shows or links to. */
export function picturesIn(markdown: string): string[] {
  const text = markdown.slice(0, MOST_CHARACTERS);
  if (!/!\[|<img|\.(png|jpe?g|gif|webp)/i.test(text) || isTooDeep(text)) return [];
  const nodes = nodesIn(parseMarkdown(text));
  const defined = new Map(nodes.flatMap((node) => (node.type === 'definition' ? [[node.identifier, node.url]] : [])));
  const addresses = nodes.flatMap((node) => {
    if (node.type === 'image' || (node.type === 'link' && hasPictureExtension(node.url))) return node.url;
    if (node.type === 'imageReference') return defined.get(node.identifier) ?? [];
    return node.type === 'html' ? imgSources(node.value) : [];
  });
  return uniq(addresses).filter(Boolean);
}
