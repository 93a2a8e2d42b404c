// What programs are written against. Each test reads it from the released build itself.

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { CATALOG } from '../../client/cli/catalog.js';
import { builtFile, packageFile } from '../../worker/files.js';
import { releasedBuild } from '../support/released.js';

const released = await releasedBuild();
const ofRelease = (path: string) => import(join(released, 'dist', path));

const commandsIn = ({ CATALOG }) =>
  new Map(
    Object.values(CATALOG)
      .flat()
      .map((spec) => [spec.usage.split(' ')[0], spec]),
  );
const flagsOf = ({ flags = {}, retired = [] }) =>
  [...Object.keys(flags), ...retired].map((flag) => flag.replace(/<.*>/, '<>'));

/** The fewest and the most arguments that a command takes. */
function arity({ usage }) {
  const words = usage.split(' ').slice(1);
  return [words.filter((word) => word.startsWith('<')).length, usage.includes('...') ? Infinity : words.length];
}

test('every command takes the arguments and flags that it took', async () => {
  const now = commandsIn({ CATALOG });
  const then = commandsIn(await ofRelease('client/cli/catalog.js'));
  expect(then.size).toBeGreaterThan(50);
  for (const [name, spec] of then) {
    expect(flagsOf(now.get(name)), name).toEqual(expect.arrayContaining(flagsOf(spec)));
    const [[fewest, most], [least, greatest]] = [arity(spec), arity(now.get(name))];
    expect([least <= fewest, greatest >= most], name).toEqual([true, true]);
  }
});

test.each([
  ['domain/signals.js', ['Decision', 'Control', 'Pivot']],
  ['domain/coordination/records.js', ['Post', 'Ticket']],
  ['domain/config.js', ['Config']],
])('the schemas of %s take every field and value that they took, and require no more', async (path, names) => {
  const [then, now] = await Promise.all([ofRelease(path), import(builtFile(path))]);
  for (const name of names) {
    const [before, after] = [then, now].map((module) => z.toJSONSchema(module[name], { io: 'input' }));
    expect(lost(before, after, name)).toEqual([]);
  }
});

/** What `before` allowed and `after` does not. */
function lost(before, after, path): string[] {
  const formsOf = (schema) => schema.anyOf ?? schema.oneOf ?? [schema];
  if (!after) return [path];
  if (formsOf(before).length + formsOf(after).length > 2)
    return formsOf(before).flatMap((form) =>
      formsOf(after).some((other) => !lost(form, other, path).length)
        ? []
        : `${path} ${JSON.stringify(form).slice(0, 200)}`,
    );
  const valuesOf = (schema) => schema.enum ?? ('const' in schema ? [schema.const] : null);
  return [
    ...(after.type && before.type !== after.type ? [`${path} is no ${before.type}`] : []),
    ...(valuesOf(after)
      ? (valuesOf(before) ?? ['any'])
          .filter((value) => !valuesOf(after).includes(value))
          .map((value) => `${path}=${value}`)
      : []),
    ...(after.required ?? [])
      .filter((key) => !before.required?.includes(key))
      .map((key) => `${path}.${key} is required`),
    ...Object.entries(before.properties ?? {}).flatMap(([key, inner]) =>
      lost(inner, after.properties?.[key], `${path}.${key}`),
    ),
    ...(before.items ? lost(before.items, after.items, `${path}[]`) : []),
  ];
}

/**
 * Only names and kinds count: a result may come to hold new words, such as a new reason for a stop, or the new kind of
 * source, which only a new argument gives. What a callback is handed is compared as other functions' result.
 */
const SHAPE = `type Shape<T> = T extends { kind: 'sentences' } ? never : T extends string ? string : T extends number ? number : T extends boolean ? boolean
  : T extends (...args: never[]) => infer R ? () => Shape<R> : T extends Promise<infer R> ? Promise<Shape<R>>
  : T extends readonly (infer I)[] ? Shape<I>[] : T extends object ? { [K in keyof T]: Shape<T[K]> } : T;
type Keeps<Now extends Then, Then> = Now;
type Given<F> = F extends (...args: infer A) => unknown ? { [K in keyof A]: A[K] extends { root: string } ? never : Plain<A[K]> } : [];
type Plain<T> = T extends { onStatus?: (status: never) => void; offerSkip?: unknown; signal?: AbortSignal }
  ? Omit<T, 'onStatus' | 'confirm' | 'offerSkip' | 'follow'> : T;
type Takes<F> = F extends (...args: infer A) => unknown ? [...A, ...unknown[]] | A : unknown[];`;

test('the library has every export, with every field that it gave, and takes the arguments that it took', async () => {
  const declared = await readFile(join(released, 'dist/client/index.d.ts'), 'utf8');
  const types = [...declared.matchAll(/export (type )?\{([^}]*)\}/g)].flatMap(([, all, names]) =>
    names.split(',').flatMap((name) => (all || name.includes('type ') ? name.replace('type ', '').trim() || [] : [])),
  );
  const values = Object.keys(await ofRelease('client/index.js'));
  expect(Object.keys(await import(builtFile('client/index.js')))).toEqual(expect.arrayContaining(values));

  const program = [
    `import type * as then from ${JSON.stringify(join(released, 'dist/client/index.js'))};`,
    `import type * as now from ${JSON.stringify(builtFile('client/index.js'))};`,
    SHAPE,
    ...types.map((name) => `export type ${name} = now.${name};`),
    ...values.map(
      (name) => `export type ${name}_gives = Keeps<Shape<typeof now.${name}>, Shape<typeof then.${name}>>;`,
    ),
    ...values.map(
      (name) => `export type ${name}_takes = Keeps<Given<typeof then.${name}>, Takes<typeof now.${name}>>;`,
    ),
  ];
  const file = join(released, 'surface.ts');
  await writeFile(file, program.join('\n'));
  const flags = ['--ignoreConfig', '--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  const { stdout } = await execa(packageFile('node_modules/.bin/tsc'), [...flags, file], { reject: false });
  expect([types.length > 30, stdout], stdout).toEqual([true, '']);
});
