import { isPlainObject } from 'es-toolkit';
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';

type Schema = z.core.$ZodType;
export type KeyPath = readonly PropertyKey[];

/** Keys of flotilla's and wave-orchestration's files, which Wave ignores without a warning. */
const FOREIGN_KEYS = [
  /^(\$schema|cleanup|engine|models\.scribe|verify\.profiles\.\d+\.commands\.\d+\.needs)$/,
  /^store\.(repoRoot|goal|categoryLabels)$/,
  /^(version|projectName|defaultProject|projects|planner)$/,
  /^(lanes\.[^.]+\.)?(skills|waveControl|externalProviders)$/,
  /^(paths|lanes\.[^.]+)\.(orchestratorStateDir|terminalsPath|benchmarkCatalogPath)$/,
  /^(lanes\.[^.]+\.)?validation\.(autoClosure|bootstrapPassConditions|testCommand(Timeout)?|\w+ModeThresholds)$/,
];

/** The forms that a file may give a value in, without wrappers such as `optional` and `transform`. */
function formsOf(schema: Schema): Schema[] {
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(formsOf);
  if (schema instanceof z.ZodPipe) return formsOf(schema.in);
  const { innerType } = schema._zod.def as { innerType?: Schema };
  return innerType ? formsOf(innerType) : [schema];
}

function nearest(key: string, known: readonly string[]): string | null {
  const gap = (other: string): number => distance(key.toLowerCase(), other.toLowerCase());
  const [best] = known.toSorted((a, b) => gap(a) - gap(b));
  if (!best) return null;
  // A short word is two edits away from many others, but a slip seldom changes the first letter too.
  const beginsAlike = key[0]?.toLowerCase() === best[0]?.toLowerCase();
  return gap(best) <= (beginsAlike ? Math.max(2, Math.max(key.length, best.length) * 0.6) : 1) ? best : null;
}

interface UnknownKey {
  path: KeyPath;
  nearest: string | null;
}

/** The keys at any depth of a value that its schema would drop, each with the known key that was probably meant. */
export function unknownKeys(value: unknown, schema: Schema, path: KeyPath = []): UnknownKey[] {
  if (Array.isArray(value)) {
    const list = formsOf(schema).find((form) => form instanceof z.ZodArray);
    return list ? value.flatMap((item, index) => unknownKeys(item, list.element, [...path, index])) : [];
  }
  const form = formsOf(schema).find((each) => each instanceof z.ZodObject || each instanceof z.ZodRecord);
  if (!form || !isPlainObject(value)) return [];
  const known = new Map<string, Schema>(form instanceof z.ZodObject ? Object.entries(form.shape) : []);
  const ofOtherKeys = form instanceof z.ZodObject ? form.def.catchall : form.valueType;
  return Object.entries(value).flatMap(([key, inner]) => {
    const here = [...path, key];
    const expected = known.get(key) ?? ofOtherKeys;
    if (expected) return unknownKeys(inner, expected, here);
    const isMeant = key.startsWith('//') || FOREIGN_KEYS.some((foreign) => foreign.test(here.join('.')));
    return isMeant ? [] : [{ path: here, nearest: nearest(key, [...known.keys()]) }];
  });
}
