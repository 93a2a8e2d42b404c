import { expect, test } from 'vitest';
import {
  addedLines,
  isSourceFile,
  mutationsOf,
} from '../../../domain/agents/optional-steps/test-reviewer/mutations.js';
import { testReviewer } from '../../../domain/agents/optional-steps/test-reviewer/step.js';
import { Config } from '../../../domain/config/config.js';
import { specOf } from '../../support/rows.js';

test.each([
  ['if (a === b) {', ['if (a !== b) {']],
  ['while (i < n) {', ['while (i >= n) {']],
  ['  if (!user) throw new Error(denied);', ['']],
  ['admin = False', ['admin = True']],
  ['const tries = 3;\r', ['const tries = 4;\r']],
  ['const names: Map<string, sha256> = (a) => a;', []],
  ['log("a == 1"); // b == 2', []],
  ['# limit = 5', []],
])('plants in %j', (text, planted) => {
  expect(mutationsOf([{ file: 'a.js', line: 1, text }]).map((mutation) => mutation.text)).toEqual(planted);
});

test("only the row's own source lines are used", () => {
  const patch = '--- a/a.js\n+++ b/a.js\n@@ -2 +2,2 @@\n-old\n+one\n+++two\n@@ -9,0 +11 @@\n+three';
  expect(addedLines('a.js', patch).map(({ line, text }) => `${line} ${text}`)).toEqual([
    '2 one',
    '3 ++two',
    '11 three',
  ]);
  expect(['src/a.ts', 'test/a.ts', 'a.test.js', 'a_test.go', 'README.md'].filter(isSourceFile)).toEqual(['src/a.ts']);
});

test.each([
  ['trust', [false, false, true]],
  ['risky', [false, true, true]],
  ['always', [true, true, true]],
  ['never', [false, false, false]],
])('review.control %s covers an ordinary, a heavy and a trusted row so: %j', (control, expected) => {
  const config = Config.parse({ review: { control } });
  const heavy = specOf({ tier: 'heavy' });
  expect([
    testReviewer.isDue(config, specOf(), {}),
    testReviewer.isDue(config, heavy, {}),
    testReviewer.isDue(config, specOf(), { trusted: true }),
  ]).toEqual(expected);
});
