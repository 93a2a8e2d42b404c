import { UsageError } from '../../domain/base/errors.js';
import { clip, listed } from '../../domain/base/text.js';

/** The word after a command such as `coord`. */
export function subcommand<Word extends string>(
  command: string,
  typed: string | undefined,
  words: readonly Word[],
): Word {
  const word = words.find((known) => known === typed);
  if (word) return word;
  throw new UsageError(
    `"${clip(typed ?? '', 40)}" is not something that \`wave ${command}\` does. Use ${listed(words, 'or')}.`,
  );
}

/** Wave files are numbered from 0. */
export function waveNumber(typed: string | undefined, flag = '--wave'): number | undefined {
  if (typed === undefined) return undefined;
  if (/^\d{1,9}$/.test(typed)) return Number(typed);
  throw new UsageError(`${flag} must be a wave's number, such as 0 or 12, not "${clip(typed, 40)}".`);
}

export const listOf = (typed: string | undefined): string[] | undefined => typed?.split(/[\s,]+/).filter(Boolean);

export function required(value: string | undefined, command: string, what: string): string {
  if (value === undefined) throw new UsageError(`\`wave ${command}\` needs ${what}.`);
  return value;
}
