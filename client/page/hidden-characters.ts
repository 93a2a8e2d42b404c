// Spells out the characters of a diff that cannot be seen, as in ‹U+200B›.
// Two lines that differ must not look the same, and nothing in a line may hide or reorder code.

/** Matches the marks that this file writes. */
export const SPELLED = /‹(?:U\+[0-9A-F]{4,6}|CRLF|no final newline)›/g;

/** The first group is an emoji, whose own joiner and variant stay. */
const UNSEEN =
  /(\p{Extended_Pictographic}\p{Emoji_Modifier}?\ufe0f?(?:\u200d\p{Extended_Pictographic}\p{Emoji_Modifier}?\ufe0f?)*)|(?![\t\n ]|\r\n)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

const codeOf = (character: string): string =>
  `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`;

/** An accent that follows its letter looks like the one character that has both. */
const accentsApart = (letter: string): string =>
  letter.normalize().length < letter.length ? letter.replace(/\p{M}/gu, codeOf) : letter;

const spelledOut = (text: string): string =>
  text.replace(UNSEEN, (found, emoji) => emoji ?? codeOf(found)).replace(/\p{L}\p{M}+/gu, accentsApart);

export const spelledName = (path: string): string => spelledOut(path).replace(/[\t\n\r]/g, codeOf);

/** Whether every line ending in the patch is CRLF. */
export const isAllCrlf = (hunks: string): boolean =>
  hunks.includes('\r\n') && !/\n[ +-][^\n]*(?<!\r)\n(?!\\)/.test(hunks);

/** A patch with its lines' endings in view, where they differ from each other. */
export function spelledPatch(hunks: string): string {
  return spelledOut(hunks.replace(/\n\\ .*/g, '‹no final newline›')).replaceAll(
    '\r\n',
    isAllCrlf(hunks) ? '\n' : '‹CRLF›\n',
  );
}
