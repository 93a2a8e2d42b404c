export function unescaped(text: string): string {
  return text.replace(/\\([!-/:-@[-`{-~])/g, '$1');
}

export function unlinked(text: string): string {
  return text.replace(/\[([^[\]]+)\]\([^()\s]*\)/g, '$1');
}

/** Removes the bold, italics, backticks or quotes around a whole value. Marks inside it stay. */
export function unwrapped(text: string): string {
  const value = text.trim();
  const [, mark, inner = ''] = /^(\*\*|__|[*_`"'])(.+)\1$/s.exec(value) ?? /^([“‘])(.+)[”’]$/s.exec(value) ?? [];
  return mark && !inner.replace(/(?<=[\p{L}\d])_(?=[\p{L}\d])/gu, '').includes(mark) ? unwrapped(inner) : value;
}

export function plain(text: string): string {
  return unescaped(unwrapped(unlinked(text)));
}

export function meansNone(text: string): boolean {
  return /^([-–—]*|(none|nothing|n\/a)\.?)$/i.test(plain(text));
}

/** A word without the remark after it: `mechanical (a rename)`, `background ← no prompts`. */
export function withoutRemark(text: string): string {
  return plain(plain(text).split(/\s(?:\(|←|<-|[-–—]\s)/)[0] ?? '').replace(/(?<=[^./])\.$/, '');
}

export const CODE_SPAN = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/gs;

export function hasOpenSpan(text: string): boolean {
  return text.replace(CODE_SPAN, '').includes('`');
}

/** The commands of a `Check:` value, or null when it is unclear which part of it is one. */
export function readCommands(value: string): string[] | null {
  if (meansNone(value)) return [];
  if (!value.includes('`')) return [value];
  const spans = [...value.matchAll(CODE_SPAN)];
  const between = value.replace(CODE_SPAN, '\0').split('\0').slice(0, -1);
  const onlyJoined = between.every((gap) => /^([\s,;:*+&]|and|then|run)*$/i.test(gap));
  return onlyJoined && !hasOpenSpan(value) ? spans.map((span) => (span[2] ?? '').trim()) : null;
}
