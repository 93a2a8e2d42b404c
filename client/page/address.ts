import type { Range } from './model.js';

/** What the page asks its server for. A report holds the answers under the same names. */
export const address = {
  overview: 'overview',
  records: (wave: string): string => `records?${new URLSearchParams({ wave })}`,
  row: (wave: string, row: string): string => `row?${new URLSearchParams({ wave, row })}`,
  transcripts: (wave: string, row: string): string => `transcripts?${new URLSearchParams({ wave, row })}`,
  changes: (wave: string, row: string, { from, to }: Range, since?: Range): string =>
    `changes?${new URLSearchParams({ wave, row, from, to, ...(since && { sinceFrom: since.from, sinceTo: since.to }) })}`,
};
