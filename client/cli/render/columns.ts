import { createRequire } from 'node:module';
import { clip, oneLine } from '../../../domain/base/text.js';

/** Any character but Latin letters and punctuation, which take one column each. */
const UNCOMMON = /[^\0-\u02ff\u2010-\u2027]/;

/** string-width takes 40 ms to load, so it is required only for text that needs it. Node 21 to 22.11 cannot do that. */
const needsMeasuring = (text: string): boolean => UNCOMMON.test(text) && process.features.require_module === true;

/** The columns that a terminal gives the text. A CJK character or an emoji takes two. */
function widthOf(text: string): number {
  if (!needsMeasuring(text)) return text.length;
  const stringWidth: typeof import('string-width') = createRequire(import.meta.url)('string-width');
  return stringWidth.default(text);
}

/** Like `clip`, but counts a terminal's columns, and never splits what is shown as one character. */
export function clipToWidth(text: string, columns: number): string {
  if (!needsMeasuring(text)) return clip(text, columns);
  if (widthOf(text) <= columns) return text;
  let used = 0;
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    used += widthOf(segment);
    if (used >= columns) return `${text.slice(0, index)}…`;
  }
  return text;
}

/** Indented lines, with every column but the last padded. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? [])
    .slice(0, -1)
    .map((_, column) => cells.reduce((most, row) => Math.max(most, widthOf(row[column] ?? '')), 0));
  const padded = (cell: string, column: number): string => {
    const width = widths[column];
    return width === undefined ? cell : cell + ' '.repeat(width - widthOf(cell));
  };
  return cells.map((row) => `  ${row.map(padded).join('  ')}`.trimEnd());
}

export const indented = (text: string, by = 4): string => text.replace(/^(?=.)/gm, ' '.repeat(by));

/** Commands to paste, one under the other. Empty if there are none. */
export function hints(commands: readonly string[], label = 'Next:'): string {
  return commands.map((command, index) => `${(index ? '' : label).padEnd(label.length)}  ${command}`).join('\n');
}
