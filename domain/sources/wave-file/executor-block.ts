import { attempt } from 'es-toolkit';
import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { clip, keyOf, listed } from '../../base/text.js';
import { splitCommas, TextList } from '../../base/text-list.js';
import { CliKeys } from '../../config/cli-keys.js';
import { CLIS } from '../../config/descriptors/clis.js';
import { Profile } from '../../config/executors.js';
import { overlaid } from '../../config/overlay.js';
import { plain, unwrapped, withoutRemark } from '../markdown/values.js';
import { type ReadContext, readSettings } from './items.js';
import type { WaveSection } from './sections.js';

/** An agent's `### Executor`: what a profile can hold, and the name of one. */
export type ExecutorBlock = Profile & { profile?: string };

/** The configuration says which names there are, so `assignExecutors` checks them. */
const ExecutorId = z.string().regex(/^[a-z][a-z\d_-]*$/);

/** Each key as the configuration spells it. A wave file's `max_turns` and `retry-policy` are the same words. */
const KEYS = new Map<string, z.ZodType>([
  ['id', ExecutorId],
  ['profile', z.string()],
  ['model', z.string()],
  ['fallbacks', z.array(ExecutorId)],
  ['tags', TextList],
  ['retryPolicy', Profile.shape.retryPolicy],
  ['allowFallbackOnRetry', z.boolean()],
  ['budget.turns', z.int().positive()],
  ['budget.minutes', z.number().positive()],
  ...CLIS.flatMap((cli) =>
    Object.entries(CliKeys.shape[cli].unwrap().shape).map(([key, schema]): [string, z.ZodType] => [
      `${cli}.${key}`,
      schema,
    ]),
  ),
]);

/** A key of the configuration, as wave files spell it. */
export const waveFileSpelling = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

const SWITCHES = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

/** All that a typed value can mean. The key's schema takes the first that fits it. */
function meanings(typed: string, key: string): unknown[] {
  const word = withoutRemark(typed).toLowerCase();
  const [, json] = attempt((): unknown => JSON.parse(unwrapped(typed)));
  const list = splitCommas(plain(typed)).map(plain);
  return [
    typeof json === 'object' ? json : undefined,
    key === 'fallbacks' && word === 'none' ? [] : list,
    key === 'model' || key === 'profile' ? withoutRemark(typed) : plain(typed),
    list.map((item) => withoutRemark(item).toLowerCase()),
    word,
    SWITCHES.get(word),
    Number(word),
  ].filter((meaning) => meaning !== undefined && meaning !== null);
}

function expected(schema: unknown): string {
  if (schema === ExecutorId) return "an executor's name";
  if (schema instanceof z.ZodOptional) return expected(schema.unwrap());
  if (schema instanceof z.ZodArray)
    return `a list of ${schema.element === ExecutorId ? 'executors' : expected(schema.element)}`;
  if (schema instanceof z.ZodEnum) return listed(schema.options.map(String), 'or');
  if (schema instanceof z.ZodBoolean) return 'true or false';
  if (schema instanceof z.ZodNumber) return `a ${schema.safeParse(0.5).success ? '' : 'whole '}number above 0`;
  return schema instanceof z.ZodString ? 'text' : 'a JSON object, with straight double quotes';
}

export function readExecutorBlock(context: ReadContext, section: WaveSection | undefined): ExecutorBlock {
  const names = [...KEYS.keys()];
  const layers = readSettings(context, section).map(({ key, value, line }): object => {
    const [name, schema] = [...KEYS].find(([known]) => keyOf(known) === keyOf(key)) ?? [];
    if (!name || !schema) {
      const near = waveFileSpelling(closest(key, names));
      context.report(line, `"${clip(key, 60)}" is not an executor key. Did you mean "${near}"?`);
      return {};
    }
    const fitting = meanings(value, name).find((meaning) => schema.safeParse(meaning).success);
    if (fitting === undefined) context.report(line, `${key} must be ${expected(schema)}, not "${clip(value, 60)}".`);
    return name.split('.').reduceRight((inner: unknown, part) => ({ [part]: inner }), fitting) as object;
  });
  return overlaid(...layers);
}
