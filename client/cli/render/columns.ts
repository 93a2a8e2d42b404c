import { oneLine } from '../../../domain/base/text.js';

/** Indented lines, with every column but the last padded. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd());
}

export const indented = (text: string, by = 4): string => text.replace(/^(?=.)/gm, ' '.repeat(by));

/** Commands to paste, one under the other. Empty if there are none. */
export function hints(commands: readonly string[], label = 'Next:'): string {
  return commands.map((command, index) => `${(index ? '' : label).padEnd(label.length)}  ${command}`).join('\n');
}
