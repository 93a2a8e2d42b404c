import { isPlainObject } from 'es-toolkit';
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { Config } from './config.js';

export type JsonSchema = z.core.JSONSchema.JSONSchema;
export type KeyPath = readonly PropertyKey[];

/** Keys of flotilla's and wave-orchestration's files. They are no mistakes, so they draw no warning. */
const FOREIGN_KEYS = [
  /^(\$schema|cleanup|engine|models\.scribe|verify\.profiles\.\d+\.commands\.\d+\.needs)$/,
  /^store\.(repoRoot|goal|categoryLabels)$/,
  /^(version|projectName|defaultProject|projects|planner)$/,
  /^(lanes\.[^.]+\.)?(skills|waveControl|externalProviders)$/,
  /^(paths|lanes\.[^.]+)\.(orchestratorStateDir|terminalsPath|benchmarkCatalogPath)$/,
  /^(lanes\.[^.]+\.)?validation\.(autoClosure|bootstrapPassConditions|testCommand(Timeout)?|\w+ModeThresholds)$/,
];

/** What wave.config.schema.json holds. */
export function configJsonSchema(): JsonSchema {
  return { title: 'wave.config.json', ...z.toJSONSchema(Config, { io: 'input', target: 'draft-7' }) };
}

function formsOf(schema: unknown): JsonSchema[] {
  if (!isPlainObject(schema)) return [];
  const { anyOf, oneOf } = schema as JsonSchema;
  return (anyOf ?? oneOf)?.flatMap(formsOf) ?? [schema as JsonSchema];
}

function nearest(key: string, known: readonly string[]): string | null {
  const gap = (other: string): number => distance(key.toLowerCase(), other.toLowerCase());
  const [best] = known.toSorted((a, b) => gap(a) - gap(b));
  if (!best) return null;
  // A short word is two edits away from many others, but a slip seldom changes the first letter too.
  const beginsAlike = key[0]?.toLowerCase() === best[0]?.toLowerCase();
  return gap(best) <= (beginsAlike ? Math.max(2, Math.max(key.length, best.length) * 0.6) : 1) ? best : null;
}

export interface UnknownKey {
  path: KeyPath;
  nearest: string | null;
}

export function unknownKeys(value: unknown, schema: unknown, path: KeyPath = []): UnknownKey[] {
  if (typeof value !== 'object' || value === null) return [];
  const form = formsOf(schema).find(({ type }) => type === (Array.isArray(value) ? 'array' : 'object'));
  if (!form) return [];
  if (Array.isArray(value))
    return value.flatMap((item, index) => unknownKeys(item, form.items ?? null, [...path, index]));
  const known = new Map(Object.entries(form.properties ?? {}));
  return Object.entries(value).flatMap(([key, inner]) => {
    const here = [...path, key];
    const expected = known.get(key) ?? form.additionalProperties;
    if (expected) return unknownKeys(inner, expected, here);
    const isMeant = key.startsWith('//') || FOREIGN_KEYS.some((foreign) => foreign.test(here.join('.')));
    return isMeant ? [] : [{ path: here, nearest: nearest(key, [...known.keys()]) }];
  });
}
