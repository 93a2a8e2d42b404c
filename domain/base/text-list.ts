import { z } from 'zod';

/** Splits at commas, but not inside quotes or brackets: `Bash(git add, git commit)` is one tool. */
export function splitCommas(list: string): string[] {
  const pieces = [''];
  let depth = 0;
  for (const [token] of list.matchAll(/"[^"]*"|./gs)) {
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token)) depth = Math.max(0, depth - 1);
    if (token === ',' && depth === 0) pieces.push('');
    else pieces[pieces.length - 1] += token;
  }
  return pieces.map((piece) => piece.trim()).filter(Boolean);
}

/** A setting that may be given as a list, or as one text with commas. */
export const TextList = z.union([z.array(z.string().min(1)), z.string().transform(splitCommas)]);
