import { Claims } from '../task/claims.js';

/** The field of the claims that each marker fills. */
const FIELDS: Record<string, keyof Claims> = {
  'wave-proof': 'proof',
  'wave-doc-delta': 'docDelta',
  'wave-component': 'components',
  'wave-gap': 'gaps',
  'wave-integration': 'integration',
  'wave-doc-closure': 'docClosure',
  'wave-gate': 'gate',
  'wave-verdict': 'verdict',
  'deploy-status': 'deployments',
};
/** For a list, the keys by which a later marker replaces an earlier one. */
const IDENTITIES: Partial<Record<keyof Claims, string[]>> = {
  components: ['component'],
  deployments: ['service'],
  gaps: ['kind', 'detail'],
};

/** Strips Markdown and punctuation. If `**blocked**.` counted as malformed, an earlier `pass` would stand. */
const bare = (word: string): string => word.replace(/^[`*]+|[`*.,:;!]+$/g, '');

function valuesOf(text: string): Record<string, unknown> {
  const [, pairs = '', detail = ''] = /^(.*?)(?:\bdetail=(.*))?$/is.exec(text) ?? [];
  const values: Record<string, unknown> = { detail: detail.trim(), paths: [], claims: 0, conflicts: 0, blockers: 0 };
  for (const [, name = '', value = ''] of pairs.replace(/,\s+/g, ',').matchAll(/([\w-]+)=("[^"]*"|\S*)/g)) {
    const [key, word] = [name.toLowerCase(), value.replace(/^"|"$|[,;]$/g, '')];
    if (key === 'paths') values.paths = word.split(',').filter(Boolean);
    else if (typeof values[key] === 'number') values[key] = Number(bare(word));
    else values[key] = key === 'component' || key === 'service' ? bare(word) : bare(word).toLowerCase();
  }
  return values;
}

/** The claims that an agent printed, each on a line of its own. The last one wins, and a malformed one is no claim. */
function readMarkers(lines: readonly string[]): Partial<Claims> {
  const claims: Record<string, unknown> = {};
  for (const line of lines) {
    const [, marker = '', rest = ''] =
      /^(?:[-*>] )?[`*]*\[([\w-]+)\][`*]*\s+(.*?)[`*\s]*$/.exec(line.slice(0, 2000)) ?? [];
    const field = Object.hasOwn(FIELDS, marker.toLowerCase()) ? FIELDS[marker.toLowerCase()] : undefined;
    if (!field) continue;
    const value = field === 'verdict' ? bare(rest.split(/\s/)[0] ?? '').toLowerCase() : valuesOf(rest);
    const identity = IDENTITIES[field];
    const { data } = Claims.shape[field].safeParse(identity ? [value] : value);
    if (!data) continue;
    const earlier = (claims[field] ?? []) as Record<string, unknown>[];
    const isReplaced = (item: Record<string, unknown>): boolean =>
      (identity ?? []).every((key) => item[key] === (value as typeof item)[key]);
    claims[field] = Array.isArray(data) ? [...earlier.filter((item) => !isReplaced(item)), ...data] : data;
  }
  return claims;
}

/** Fills the blank fields of an answer from the printed markers. Markers with no answer count as a report of "done". */
export function withMarkers(answer: unknown, lines: readonly string[]): unknown {
  const typed = typeof answer === 'object' && answer !== null ? (answer as Record<string, unknown>) : undefined;
  const markers = readMarkers([...lines, ...String(typed?.summary ?? '').split('\n')]);
  if (Object.keys(markers).length === 0) return answer;
  const stated = Object.entries(typed ?? {}).filter(
    ([, value]) => value !== null && !(Array.isArray(value) && !value.length),
  );
  return { outcome: 'done', summary: lines.slice(-20).join('\n'), ...markers, ...Object.fromEntries(stated) };
}
