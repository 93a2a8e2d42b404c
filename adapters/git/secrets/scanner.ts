import { type NamedSecret, SHORTEST_SECRET } from '../../../domain/base/secrets/values.js';
import { shortDigest } from '../../system/digest.js';
import { encodingsOf, formsOf } from '../../system/secrets/forms.js';
import { loadPatterns } from '../../system/secrets/patterns.js';

export interface Hit {
  /** The secret's id, which is the same wherever and however it is written. */
  id: string;
  /** Names the secret without quoting it. */
  what: string;
  /** True for a secret that Wave knows, and false for text that is only shaped like one. */
  known: boolean;
  /** Texts by which `git grep` can find other files that hold the secret. */
  probes: string[];
}

export type Scanner = (bytes: Buffer, path?: string) => Hit[];

/** Bytes are searched as text of one character each, so that a file's encoding does not matter. */
const asBytes = (text: string, encoding: BufferEncoding = 'utf8'): string =>
  Buffer.from(text, encoding).toString('latin1');

/** Shorter than this, the pieces of a secret could meet by chance. */
const SHORTEST_SPLIT = 12;

/** Undoes escapes, and drops what stands between the pieces of a text that is wrapped or joined from strings. */
const normalized = (text: string): string =>
  text
    .replace(/(?:%|\\u00|\\x)([\da-f]{2})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\\[nr]|[\s\0"'`\\+,#]+/g, '');

/** Only the runs of ASCII. The rules need no more, and would miss a token behind a byte that reads as a letter. */
const asciiOf = (text: string): string => text.match(/[\t-\r -~]{16,}/g)?.join('\0') ?? '';

/** A secret's longest line. The first and last are left out, since all keys share them. */
function probeOf(value: string): string {
  const lines = value.split(/\\n|[\n\r\0]/).map((line) => line.trim());
  return (lines.length > 2 ? lines.slice(1, -1) : lines).reduce((a, b) => (b.length >= a.length ? b : a));
}

function searchTextsOf({ name, value, isBinary }: NamedSecret): { hit: Hit; whole: string[]; split: string[] } {
  const forms = isBinary ? encodingsOf(Buffer.from(value, 'latin1')) : formsOf(value);
  const stored = isBinary ? value : asBytes(value, 'utf16le').replaceAll('\0', '');
  const whole = [...new Set([...forms.map((form) => asBytes(form)), stored])];
  return {
    hit: { id: shortDigest(value), what: name, known: true, probes: forms.map(probeOf) },
    whole: whole.filter((text) => text.length >= SHORTEST_SECRET),
    split: whole.map(normalized).filter((text) => text.length >= SHORTEST_SPLIT),
  };
}

/** Finds these secrets in any of their forms, and whatever has the shape of one. */
export async function createScanner(secrets: NamedSecret[]): Promise<Scanner> {
  const findMatches = await loadPatterns();
  const sought = secrets.map(searchTextsOf);
  return (bytes, path) => {
    const raw = bytes.toString('latin1');
    // Without its zeros, UTF-16 reads as ASCII.
    const views = raw.includes('\0') ? [raw, raw.replace(/\0+/g, '')] : [raw];
    const joined = sought.length ? normalized(views.at(-1) ?? '') : '';
    const found = sought.filter(
      ({ whole, split }) =>
        whole.some((text) => views.some((view) => view.includes(text))) || split.some((text) => joined.includes(text)),
    );
    const matches = views.flatMap((view) => findMatches(asciiOf(view), path));
    return [
      ...found.map(({ hit }) => hit),
      ...matches.map(({ kind, value }) => ({
        id: shortDigest([kind, normalized(value)]),
        what: kind,
        known: false,
        probes: [probeOf(value)],
      })),
    ];
  };
}
