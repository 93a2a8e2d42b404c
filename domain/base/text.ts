/** The start of a text, at most `limit` characters long. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** The end of a text, where a log says what went wrong. */
export function tail(text: string, limit: number): string {
  return text.length <= limit ? text : `…${text.slice(1 - limit).replace(/^[\udc00-\udfff]/, '')}`;
}

export const byteLength = (text: string): number => new TextEncoder().encode(text).length;

/** Removes terminal escapes, control characters and direction overrides. Newlines and tabs stay. */
export function printable(text: string): string {
  return (
    text
      // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
      .replace(/\u001b(\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*(\u0007|\u001b\\))/g, '')
      .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '')
  );
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ')).trim();
}

/** Lower-case letters, digits and dashes: safe in a branch, a file name and a workflow id. May be empty. */
export function slug(text: string, limit = 40): string {
  return text
    .normalize('NFKD')
    .replace(/\p{M}|['’]/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, limit)
    .replace(/^-|-$/g, '');
}

/** A slug for people to read, which ends with a whole word unless its first word is too long. */
export function slugOfWords(text: string, limit = 40): string {
  const longer = slug(text, limit + 2);
  return longer.length <= limit ? longer : slug(longer.slice(0, limit + 1).replace(/-[^-]*$/, ''), limit);
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** "a", "a or b", "a, b or c". */
export function listed(items: readonly string[], conjunction: 'and' | 'or' = 'and'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`;
}

/** One word of a command that a person can paste into a shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** YYYY-MM-DD, in UTC. */
export const dateOf = (epochMilliseconds: number): string => new Date(epochMilliseconds).toISOString().slice(0, 10);

/** Orders names and versions with their digits as numbers, so that 2 comes before 10. */
export const naturalOrder = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });

/** Two spellings of one word have the same key, whatever their case, spacing and punctuation. */
export function keyOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\d]/gu, '');
}

/** The words of a text. A long list of names is easier to read when it is written so. */
export const words = (text: string): string[] => text.trim().split(/\s+/);

/** The lines of a text, whichever line ends it has. */
export const splitLines = (text: string, limit?: number): string[] => text.split(/\r\n?|\n/, limit);

export const withUnixLineEnds = (text: string): string => text.replace(/\r\n?/g, '\n');
