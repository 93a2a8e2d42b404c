/** The base64 characters that depend on these bytes alone, for each of their three alignments in a longer text. */
function base64Cores(bytes: Buffer): string[] {
  return [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
}

/** Bytes as they appear in base64 or hex. */
export function encodingsOf(bytes: Buffer): string[] {
  const [base64, hex] = [[bytes.toString('base64'), ...base64Cores(bytes)], bytes.toString('hex')];
  return [...base64, ...base64.map((text) => text.replaceAll('+', '-').replaceAll('/', '_')), hex, hex.toUpperCase()];
}

/** A secret as it is, and as it appears in JSON, a URL, base64 or hex. */
export function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const escaped = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(bytes.toString())];
  return [...new Set([secret, ...escaped, ...encodingsOf(bytes)])];
}
