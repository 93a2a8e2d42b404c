import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, it } from 'vitest';
import { globsOf, matchesFile } from '../../../domain/base/files.js';
import { Config } from '../../../domain/config/config.js';
import { Inventory } from '../../../domain/sources/common/inventory.js';
import { findConflicts, sharedGlobs } from '../../../domain/task/conflicts.js';

const LOCKS = sharedGlobs(Config.parse({}));
const between = (a, b, shared = LOCKS) =>
  findConflicts(
    [
      { id: 'A', files: [a] },
      { id: 'B', files: [b] },
    ],
    shared,
  );

it.each([
  ['src/**', 'src/new.ts', 'src/new.ts'],
  ['src/', 'src/a.ts', 'src/a.ts'],
  ['src', 'src/a.ts', 'src/a.ts'],
  ['lib.v2', 'lib.v2/*.ts', 'lib.v2/*.ts'],
  ['./a.ts', 'a.ts', 'a.ts'],
  ['new/**', 'new/**', 'new/**'],
  ['app/[id]/page.ts', 'app/[id]/page.ts', 'app/[id]/page.ts'],
  ['app/[id]/**', 'app/[id]/page.ts', 'app/[id]/page.ts'],
  ['src/cart*', 'src/*.ts', 'src/cart*'],
  ['**/*.ts', 'src/cart', 'src/cart'],
  ['src/{a,b}.ts', 'src/b.ts', 'src/{a,b}.ts'],
  ['a.ts (parse)', 'a.ts', 'a.ts'],
  ['a.ts (parse, print)', 'a.ts (print)', 'a.ts'],
  ['a.ts (Cart)', 'a.ts (Cart.total)', 'a.ts'],
  ['a.ts (new)', 'a.ts (edit)', 'a.ts'],
])('%s conflicts with %s', (a, b, file) => {
  expect(between(a, b)).toEqual([{ a: 'A', b: 'B', files: [file] }]);
});

it.each([
  ['src/a.ts', 'src/a.tsx'],
  ['src/', 'src2/a.ts'],
  ['src/*.ts', 'src/*.css'],
  ['src/*.ts', 'src/deep/a.ts'],
  ['README.md', '**/*.ts'],
  ['app/[id]/page.ts', 'app/i/page.ts'],
  ['a.ts (parse)', 'a.ts (print)'],
  ['a.ts (parse)', 'a.ts (parseAll)'],
  ['a.ts (#x)', 'a.ts (#y)'],
  ['package-lock.json', 'package-lock.json'],
  ['api/Cargo.lock', 'api/**'],
])('%s does not conflict with %s', (a, b) => {
  expect(between(a, b)).toEqual([]);
});

it('leaves out only what is wholly shared', () => {
  const shared = sharedGlobs(Config.parse({ sharedFiles: ['docs/*', { path: 'gen/**', regenerate: 'make gen' }] }));
  expect(between('gen/api/**', 'gen/', shared)).toEqual([]);
  expect(between('docs/*.md', 'docs/*.md', shared)).toEqual([]);
  expect(between('docs/**', 'docs/**', shared)).toHaveLength(1);
});

it.each([
  ['src', 'src/a/b.ts', true],
  ['src/', 'src/.env', true],
  ['**', '.github/ci.yml', true],
  ['src/**.ts', 'src/a/b.ts', true],
  ['src/*.[jt]s', 'src/a.js', true],
  ['db/[0-9]*.sql', 'db/1-init.sql', true],
  ['app/[id]/*.ts', 'app/[id]/page.ts', true],
  ['app/[...slug]/(shop)/a.ts', 'app/[...slug]/(shop)/a.ts', true],
  ['src/a.ts (parse)', 'src/a.ts', true],
  ['caf\u00e9.md', 'cafe\u0301.md', true],
  ['app/[id]/page.ts', 'app/d/page.ts', false],
  ['src', 'src2/a.ts', false],
  ['src/a.ts', 'src/*.ts', false],
  ['*.ts', 'src/a.ts', false],
  [`${'*a'.repeat(40)}b*`, 'a'.repeat(200), false],
])('whether %s covers %s is %s', (entry, path, expected) => {
  expect(matchesFile([entry], path)).toBe(expected);
});

const folder = fc.constantFrom('a', 'b', '*', 'a*', '**');
const file = fc.constantFrom('a.x', 'b.y', '*.x', 'a.*', '?.y', '{a,b}.x', '**');
const entry = fc.tuple(fc.array(folder, { maxLength: 2 }), file).map(([folders, name]) => [...folders, name].join('/'));
const deeper = (paths) => ['a', 'b'].flatMap((name) => paths.map((path) => `${name}/${path}`));
const files = ['a.x', 'a.y', 'b.x', 'b.y'];
const PATHS = [files, deeper(files), deeper(deeper(files)), deeper(deeper(deeper(files)))].flat();
const seeded = { seed: 7, numRuns: 400 };

it('matches paths as picomatch does, and finds the same ones in an inventory', () => {
  const inventory = new Inventory(PATHS);
  fc.assert(
    fc.property(entry, (glob) => {
      // picomatch lets `x/**` match `x` itself; a file is not inside a folder of its name.
      const expected = PATHS.filter((path) => picomatch.isMatch(path, glob.replace(/\*\*$/, '**/*')));
      expect(PATHS.filter((path) => matchesFile([glob], path))).toEqual(expected);
      expect(inventory.find(globsOf([glob]), 100).sort()).toEqual(expected.sort());
    }),
    seeded,
  );
});

it('finds a conflict, in either order, whenever some path falls under both rows', () => {
  fc.assert(
    fc.property(entry, entry, (a, b) => {
      expect(between(a, b).length).toBe(between(b, a).length);
      if (PATHS.some((path) => matchesFile([a], path) && matchesFile([b], path))) expect(between(a, b)).toHaveLength(1);
    }),
    seeded,
  );
});
