const MARK = '[redacted]';

// A password, or a user name long enough to be a token. Quotes and backslashes end the match, so that JSON stays valid.
const URL_CREDENTIALS = /:\/\/(?:[^\s/?#@:"`\\<>]{0,256}:[^\s/?#"`\\<>]{1,2048}|[\w%.~-]{20,2048})@/g;

/** A line break with the indentation after it, either real or escaped as in JSON. */
const LINE_BREAK = /(?:\r?\n|(?:\\r)?\\n)[ \t]*/g;

/** Replaces a value that is wrapped over lines, as `base64` prints it. */
function maskWrapped(text: string, secret: string): string {
  const spans: [number, number][] = [];
  const joined = text.replace(LINE_BREAK, '');
  const breaks = text.matchAll(LINE_BREAK);
  let [next, dropped] = [breaks.next().value, 0];
  const inText = (index: number): number => {
    for (; next && next.index <= index + dropped; next = breaks.next().value) dropped += next[0].length;
    return index + dropped;
  };
  for (let at = joined.indexOf(secret); at >= 0; at = joined.indexOf(secret, at + secret.length))
    spans.push([inText(at), inText(at + secret.length - 1) + 1]);
  const kept = spans.map(([start], index) => text.slice(spans[index - 1]?.[1] ?? 0, start));
  return [...kept, text.slice(spans.at(-1)?.[1] ?? 0)].join(MARK);
}

/** Replaces each value. Longer secrets must come first, or their ends would stay. */
export function maskValues(text: string, secrets: readonly string[]): string {
  const masked = secrets.reduce((rest, secret) => rest.replaceAll(secret, MARK), text);
  const joined = secrets.length ? masked.replace(LINE_BREAK, '') : masked;
  return joined.length === masked.length
    ? masked
    : secrets.filter((secret) => joined.includes(secret)).reduce(maskWrapped, masked);
}

/** Replaces each value, and the credentials of any URL. */
export function mask(text: string, secrets: readonly string[]): string {
  return maskValues(text, secrets).replace(URL_CREDENTIALS, `://${MARK}@`);
}
