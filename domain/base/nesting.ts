// Parsers recurse, or slow down, with the depth of their input. So depth is measured first, in one pass.

import { splitLines } from './text.js';

const MAX_DEPTH = 50;

export const tooDeep = (what: string): string => `${what} are nested more than ${MAX_DEPTH} deep, which is the limit.`;

const RULE = /^[ \t]*([-*_])(?:[ \t]*\1)*[ \t]*$/;

/** The first line on which Markdown's lists and quotes lie too deep, by indentation or by marks in a row. */
export function lineNestedTooDeep(markdown: string): number | null {
  // The columns of the marks that hold the present line.
  const open: number[] = [];
  for (const [index, line] of splitLines(markdown).entries()) {
    if (line.length <= 1000 && RULE.test(line)) continue;
    let column = 0;
    for (const [, space = '', mark = ''] of line.matchAll(/([ \t]*)(>|(?:[-*+]|\d+[.)])(?![^ \t]))/gy)) {
      column += space.replaceAll('\t', '    ').length;
      while ((open.at(-1) ?? -1) >= column) open.pop();
      if (open.push(column) > MAX_DEPTH) return index + 1;
      column += mark.length;
    }
  }
  return null;
}

/** The offset of the first bracket that lies too deep. `tokens` finds the brackets, and whatever may hide one. */
export function bracketNestedTooDeep(text: string, tokens: RegExp): number | null {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(tokens)) {
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth = Math.max(0, depth - 1);
    if (depth > MAX_DEPTH) return index;
  }
  return null;
}
