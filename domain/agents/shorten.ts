import { isPlainObject } from 'es-toolkit';
import { byteLength, clip, listed } from '../base/text.js';

// A result enters workflow history, where one entry must stay small.
const MOST_BYTES = 20_000;
const NOTE = "\n\n(Shortened. The whole result is result.json in the run's folder.)";
const ALL = Number.POSITIVE_INFINITY;
// The limits to try in turn, on the longest text and the longest list. Texts are cut before lists.
const STEPS = [
  ...[4000, 2000, 1000, 500, 250, 120, 60].map((text) => ({ text, list: ALL })),
  ...[40, 20, 10, 5, 2].map((list) => ({ text: 60, list })),
  { text: 1, list: 2 },
];
const ENUM_FIELDS = ['outcome', 'verdict', 'met', 'severity'];

type Limits = (typeof STEPS)[number];

const CUT_NOTE = 'Wave kept only ';

/** Whether a disclosure is Wave's own note that a list was cut. */
export const isCutNote = (text: string): boolean => text.startsWith(CUT_NOTE);

/**
 * Fits a result into 20 KB of JSON. Every grade stays, and blocking findings are the last to go. `file` holds the whole
 * result.
 */
export function shortenResult<Result extends { summary: string }>(result: Result, file: string): Result {
  let shortened = result;
  for (const limits of STEPS) {
    if (byteLength(JSON.stringify(shortened)) < MOST_BYTES) break;
    const summary = clip(result.summary, Math.max(limits.text, 500)) + NOTE;
    shortened = { ...notingCuts(result, shorten(result, '', limits) as Result, file), summary };
  }
  return shortened;
}

/** Adds a note of what was cut. The note goes into a list whose items become disclosures, so that a person sees it. */
function notingCuts<Result extends object>(whole: Result, short: Result, file: string): Result {
  const lists = short as Record<string, unknown[] | undefined>;
  const cuts = Object.entries(whole).filter(
    ([field, all]) => Array.isArray(all) && all.length !== lists[field]?.length,
  );
  if (cuts.length === 0) return short;
  const inWords = (field: string): string => field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const amounts = cuts.map(([field, all]) => `${lists[field]?.length} of ${all.length} ${inWords(field)}`);
  const field = cuts.some(([name]) => name === 'judgmentCalls') ? 'judgmentCalls' : 'reviewerFocusItems';
  return { ...short, [field]: [...(lists[field] ?? []), `${CUT_NOTE}${listed(amounts)}. The rest are in ${file}`] };
}

function shorten(value: unknown, field: string, limits: Limits): unknown {
  if (typeof value === 'string') return ENUM_FIELDS.includes(field) ? value : clip(value, limits.text);
  if (Array.isArray(value)) {
    const whole = field === 'criteria' || value.length <= limits.list;
    const blocks = (item: { severity?: string }): number => Number(item.severity === 'blocking');
    const kept = whole ? value : value.toSorted((a, b) => blocks(b) - blocks(a)).slice(0, limits.list);
    return kept.map((item) => shorten(item, field, limits));
  }
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shorten(inner, key, limits)]));
}
