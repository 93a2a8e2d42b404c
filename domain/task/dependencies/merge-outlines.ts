// A three-way merge by entries, where git's is by lines: neighbours are no conflict here, and one name always is.

import { isEqual } from 'es-toolkit';
import { bodyOf, type Part, print } from './outline.js';

export interface Sides<T> {
  base: T;
  ours: T;
  theirs: T;
}

/** A `path` is the keys that lead to a part, each after a line break. */
export interface MergeRules {
  read(text: string): Part;
  /** What makes a part the same one on both sides. `path` is its parent's. */
  keyOf(part: Part, path: string): string;
  /** Whether both sides may add, remove and move parts at this path. */
  isOpen(path: string): boolean;
  /** Chooses between two changes of one part. With no answer they are merged, and with null they disagree. */
  choose(sides: Sides<Part | undefined>, path: string): Part | null | undefined;
  /** Whether a part stays although the side with these parts has removed it. */
  stays?(part: Part, others: Part[], path: string): boolean;
  /** Settles every disagreement for our side, since a program will mend the result. */
  isLenient?: boolean;
}

class Disagreement extends Error {}

export const mapSides = <T, U>({ base, ours, theirs }: Sides<T>, map: (side: T) => U): Sides<U> => ({
  base: map(base),
  ours: map(ours),
  theirs: map(theirs),
});

function disagree<T>({ isLenient }: MergeRules, fallback: T): T {
  if (isLenient) return fallback;
  throw new Disagreement();
}

function keyed(rules: MergeRules, parts: Part[], path: string): Map<string, Part> {
  const found = new Map<string, Part>();
  for (const part of parts) {
    let key = part.isComment ? part.head : rules.keyOf(part, path);
    while (found.has(key)) key += ' ';
    found.set(key, part);
  }
  return found;
}

/** The keys of both sides, in the order of the side that has moved some. What both add in one place is sorted. */
function mergeOrder(rules: MergeRules, sides: Sides<Map<string, Part>>, path: string): string[] {
  const { base, ours, theirs } = sides;
  const isCommon = (key: string): boolean => ours.has(key) && theirs.has(key);
  const order = mapSides(sides, (side) => [...side.keys()].filter((key) => isCommon(key) && base.has(key)));
  if (!rules.isOpen(path)) {
    const closed = (side: Map<string, Part>): string[] =>
      [...side.keys()].filter((key) => !rules.isOpen(`${path}\n${key}`));
    const keys = mapSides(sides, closed);
    if (!isEqual(keys.ours, keys.theirs) && !isEqual(keys.ours, keys.base) && !isEqual(keys.theirs, keys.base))
      disagree(rules, null);
  }
  const [first, second] = isEqual(order.base, order.theirs) ? [ours, theirs] : [theirs, ours];
  const runs = new Map<string | null, [string[], string[]]>([[null, [[], []]]]);
  for (const key of first.keys()) if (isCommon(key)) runs.set(key, [[], []]);
  for (const [index, side] of [first, second].entries()) {
    let after: string | null = null;
    for (const key of side.keys())
      if (isCommon(key)) after = key;
      else runs.get(after)?.[index]?.push(key);
  }
  return [...runs].flatMap(([after, [left, right]]) => {
    const keys = after === null ? [] : [after];
    // A comment must stay above its entry.
    const isSorted = ![...left, ...right].some((key) => (ours.get(key) ?? theirs.get(key))?.isComment);
    while (isSorted && left[0] !== undefined && right[0] !== undefined)
      keys.push((left[0] <= right[0] ? left : right).shift() as string);
    return [...keys, ...left, ...right];
  });
}

function withCommas(parts: Part[], sides: Part[]): Part[] {
  const lastOf = (list: Part[]): Part | undefined => list.findLast(({ isComment }) => !isComment);
  const [last, endsInComma] = [lastOf(parts), sides.some((side) => lastOf(side.parts)?.comma)];
  // On one line, the first entry has another lead than the rest.
  const leadAt = (index: number): string => sides.find((side) => side.parts[index])?.parts[index]?.lead ?? ' ';
  return parts.map((part, index) => ({
    ...part,
    lead: part.lead.includes('\n') ? part.lead : leadAt(Math.min(index, 1)),
    comma: part.isComment || (part === last && !endsInComma) ? '' : ',',
  }));
}

/** Undefined if the part is removed. */
function mergePart(rules: MergeRules, sides: Sides<Part | undefined>, path: string): Part | undefined {
  const { base, ours, theirs } = sides;
  const text = mapSides(sides, (side) => side && bodyOf(side) + side.note);
  const lead = (ours?.lead === base?.lead ? theirs : ours)?.lead;
  const placed = (part?: Part): Part | undefined => part && { ...part, lead: lead ?? part.lead };
  if (text.ours === text.theirs || text.base === text.theirs) return placed(ours);
  if (text.base === text.ours) return placed(theirs);
  const chosen = rules.choose(sides, path);
  if (chosen) return placed(chosen);
  if (chosen === null || !ours || !theirs) return disagree(rules, ours ?? theirs);

  const field = (name: 'head' | 'close' | 'note'): string => {
    if (ours[name] === base?.[name]) return theirs[name];
    const isSpacing = ours[name].trim() === theirs[name].trim();
    return isSpacing || theirs[name] === base?.[name] ? ours[name] : disagree(rules, ours[name]);
  };
  const lists = mapSides(sides, (side) => keyed(rules, side?.parts ?? [], path));
  const parts = mergeOrder(rules, lists, path).flatMap((key) => {
    const inner = mapSides(lists, (list) => list.get(key));
    const [left, remover] = inner.ours ? [inner.ours, theirs] : [inner.theirs, ours];
    const merged = mergePart(rules, inner, `${path}\n${key}`);
    return merged ?? (left && rules.stays?.(left, remover.parts, path) ? left : []);
  });
  return placed({
    ...ours,
    ...{ head: field('head'), close: field('close'), note: field('note') },
    parts: ours.hasCommas ? withCommas(parts, [ours, theirs]) : parts,
  });
}

/** The outlines of three texts, and their merge. Null if the sides disagree, or if a text is not what it should be. */
export function mergeOutlines(
  rules: MergeRules,
  texts: Sides<string>,
): { sides: Sides<Part>; merged: Part; text: string } | null {
  // With a line break before it, the first entry is like any other.
  const lineBreak = texts.ours.includes('\r\n') ? '\r\n' : '\n';
  const padded = mapSides(texts, (text) => `\n${text.replace(/^\uFEFF/, '')}`.replace(/\r?\n/g, lineBreak));
  try {
    const sides = mapSides(padded, rules.read);
    if (!isEqual(mapSides(sides, print), padded) || /[\0\uFFFD]/.test(Object.values(texts).join())) return null;
    const merged = mergePart(rules, sides, '') as Part;
    const mark = texts.ours.startsWith('\uFEFF') ? '\uFEFF' : '';
    return { sides, merged, text: mark + print(merged).replace(/^\r?\n/, '') };
  } catch (error) {
    // A RangeError is a file nested deeper than the stack.
    if (error instanceof Disagreement || error instanceof RangeError) return null;
    throw error;
  }
}

/** The key of `"key": value` or `key = value`, a table's heading, or else the part's whole text. */
export function fieldName(part: Part): string {
  const name = /^(?:"([^"]*)"|'([^']*)'|([^\s"'=:[{]+))\s*[:=]|^\[+([^\]]+)\]/.exec(part.head);
  return name ? name.slice(1).join('') : /^[[{]?$/.test(part.head) ? part.head : bodyOf(part);
}

export const isLater = (a: string, b: string): boolean => a.localeCompare(b, 'en', { numeric: true }) > 0;
