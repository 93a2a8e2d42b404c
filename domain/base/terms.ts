// The words by which two short texts can be told to be about the same thing.

import { sortBy } from 'es-toolkit';
import { words } from './text.js';

/** Words that any task or rule may have. */
const COMMON = new Set(
  words(`
    about acceptance add after all also alway and any are because been befor both but can chang check cod criteria did doe
    don each every exist fil first fix for from get giv had has hav how instead into issu its just keep lin mak may mor
    must need never new not now off old one only other out over own put rather row run sam see set should som such tak
    task test than that the their them then ther they thi thing thos through too two under use used using very was way wer
    what when wher which whil who why will with without work would writ you your
    app index lib main src`).map((word) => stem(word)),
);

/** Only good enough to make "rounds", "rounded" and "rounding" one term. */
function stem(word: string): string {
  return word.replace(/(?<=\p{L}{3})(?:ing|ed|es|s|e)$/u, '');
}

/** The telling words of a text. A name such as `parseOptions` counts whole, and in its parts. */
export function termsOf(text: string): Set<string> {
  const names = text.match(/[\p{L}\d_]+/gu) ?? [];
  const parts = names.flatMap((name) => {
    const split = name.split(/_|(?<=\p{Ll})(?=\p{Lu})/u);
    // Chinese and Japanese put no space between words, so pairs of characters stand for them.
    const pairs = [...name.matchAll(/(?=([\p{sc=Han}\p{sc=Katakana}]{2}))/gu)].map(([, pair = '']) => pair);
    return [...[...split, ...(split.length > 1 ? [name] : [])].filter((part) => part.length > 2), ...pairs];
  });
  return new Set(parts.map((part) => stem(part.toLowerCase())).filter((term) => !COMMON.has(term)));
}

/** At most so many items, in their own order: those whose titles have most in common with this one. */
export function mostAlike<Item extends { title: string }>(items: readonly Item[], title: string, most: number): Item[] {
  const own = termsOf(title);
  const likeness = (item: Item): number => [...termsOf(item.title)].filter((term) => own.has(term)).length;
  const kept = new Set(items.length > most ? sortBy(items, [(item) => -likeness(item)]).slice(0, most) : items);
  return items.filter((item) => kept.has(item));
}
