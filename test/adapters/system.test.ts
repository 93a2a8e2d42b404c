import { relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asOneStep, readOnce } from '../../adapters/system/read-once.js';
import { pathWithin } from '../../adapters/system/untrusted-files.js';

test("a path is within a folder exactly where Node's `relative` does not lead out", () => {
  const path = fc
    .array(fc.constantFrom('', 'a', 'ab', '.', '..', '..a', '.a'), { maxLength: 5 })
    .map((all) => all.join('/'));
  const agrees = (folder: string, inner: string) => {
    const way = relative(folder, inner);
    expect(pathWithin(folder, inner)).toBe(/^\.\.(\/|$)/.test(way) ? null : way);
  };
  fc.assert(fc.property(path, path, agrees), { seed: 1, numRuns: 3000 });
});

test('a step reads a thing once, unless that fails, and shares it with no other step', async () => {
  let readings = 0;
  const read = () => readOnce('count', async () => (++readings === 1 ? Promise.reject(new Error('busy')) : readings));
  const twice = async () => [await read(), await read()];
  expect(await asOneStep(() => read().catch(twice))).toEqual([2, 2]);
  expect([await asOneStep(twice), await twice()]).toEqual([
    [3, 3],
    [4, 5],
  ]);
});
