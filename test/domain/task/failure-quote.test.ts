// Each fixture is what that runner printed for a project with two failed tests among many, with its paths shortened.

import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { printable } from '../../../domain/base/text.js';
import { quoteFailure, shortenQuote, withRelativePaths } from '../../../domain/task/failure-quote.js';

const FIXTURES = new URL('fixtures/', import.meta.url);
const outputOf = (runner: string) => printable(readFileSync(new URL(`${runner}.txt`, FIXTURES), 'utf8'));

const GO = [/TestRoundsHalfUp.*\n.*Total\(\) = 2, want 3/, /TestLabels\/a_gift.*\n.*tags = \[new\], want \[gift\]/];
const NODE = [/rounds half up[^✖]*?2 !== 3/, /labels a gift.*?\+ +'new'\n *- +'gift'/s];
const JEST = [/rounds half up.*\n.*\n *Expected: 3\n *Received: 2/, /labels a gift.*?- +"gift",\n *\+ +"new"/s];
const FAILURES = {
  jest: JEST,
  bun: JEST,
  vitest: [/cart > rounds half up\nAssertionError: expected 2 to be 3/, /labels a gift\nAssertionError: expected \{/],
  'node-tap': NODE,
  'node-spec': NODE,
  mocha: NODE,
  pytest: [/test_rounds_half_up\n.*assert total\(prices\) == 3\nE +assert 2 == 3/, /test_labels_a_gift\n> +assert/],
  unittest: [/test_rounds_half_up.*?AssertionError: 2 != 3/s, /test_labels_a_gift.*?\['new'\] != \['gift'\]/s],
  go: GO,
  'go-verbose': GO,
  cargo: [/rounds_half_up.*?left: 2.0\n right: 3.0/s, /labels_a_gift.*?failed: wrong tags\n +left: \["new"\]/s],
  maven: [/roundsHalfUp.*\n.*expected: <3> but was: <2>/, /labelsAGift.*\n.*expected: <gift> but was: <new>/],
};

test('every fixture is tried', () => {
  expect(
    Object.keys(FAILURES)
      .map((runner) => `${runner}.txt`)
      .sort(),
  ).toEqual(readdirSync(FIXTURES).sort());
});

test.each(Object.entries(FAILURES))('%s: the quote names each failed test and its assertion', (runner, failures) => {
  const output = outputOf(runner);
  const later = `${output}\n${'Uploading the coverage report\n'.repeat(200)}`;
  const inMonorepo = output.replace(/^/gm, '@shop/cart:test: ');
  for (const printed of [output, later, inMonorepo, output.replaceAll('\n', '\r\n')]) {
    const quote = quoteFailure(printed, 2000);
    for (const failure of failures) expect(quote).toMatch(failure);
    expect(quote).not.toMatch(/adds[ _]\d|rate\d|node:internal|rust_begin_unwind/);
    expect(quote.length).toBeLessThanOrEqual(2000);
  }
  expect(failures.some((failure) => failure.test(shortenQuote(quoteFailure(output, 2000), 800)))).toBe(true);
});

test('of many failures, the first are quoted and the rest counted', () => {
  const output = Array.from({ length: 30 }, (_, at) => `--- FAIL: Test${at} (0.00s)\n    a_test.go:4: got ${at}`);
  expect(quoteFailure(output.join('\n'), 2000)).toMatch(/^--- FAIL: Test0 .*got 3\n\n… and 26 more failures$/s);
});

test('of any other output, the end is quoted', () => {
  expect(quoteFailure(`${'Compiling\n'.repeat(500)}a.ts(1,1): error TS1005\n`, 40)).toBe(
    '…iling\nCompiling\na.ts(1,1): error TS1005',
  );
});

test('a quote is shortened by whole lines', () => {
  expect(shortenQuote('not ok 1 - adds\n  got 3\nnot ok 2 - takes away\n  got 4\n# fail 2', 50)).toBe(
    'not ok 1 - adds\n  got 3\n…\n  got 4\n# fail 2',
  );
});

test('a quote names files from the top of the checkout', () => {
  const output = 'at /home/kim lee/probe/a.js:1\nat file:///home/kim%20lee/probe/b.js:2';
  expect(withRelativePaths(output, '/home/kim lee/probe')).toBe('at a.js:1\nat b.js:2');
});
