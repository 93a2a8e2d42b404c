import { describe, expect, it } from 'vitest';
import { PLAN, planText, waveOf } from './examples.js';

const meaning = (text) => {
  const { title, rows, texts, failures } = waveOf(text);
  return { title, rows, failures, criteria: Object.values(texts).map(({ criteria }) => criteria) };
};
const sectionOf = (section) =>
  waveOf(`| id | Waits on | state |\n|-|-|-|\n| A | - | not started |\n\n## A: Task\n\n${section}\n`);
const problemsOf = (text) => {
  try {
    return waveOf(text).failures;
  } catch (error) {
    return error.problems;
  }
};

it('reads rows, labels and criteria', () => {
  expect(meaning(PLAN)).toMatchObject({
    title: 'Library: loans',
    failures: [],
    rows: [
      {
        id: 'L1',
        title: 'Due dates',
        files: ['src/due.ts', 'test/due.test.ts'],
        forbidden: ['src/index.ts'],
        checks: ['npm test -- due'],
        waitsOn: [],
      },
      { id: 'L2', files: ['src/fines/**'], risk: 'public-API-change', tier: 'heavy' },
      {
        id: 'L3',
        title: 'Reminders',
        files: ['src/remind.ts', 'test/remind.test.ts'],
        checks: ['npm test'],
        waitsOn: ['L1', 'L2'],
      },
    ],
    criteria: [
      ['A loan is due after 21 days', 'A holiday moves the date'],
      ['A late day costs 0.20'],
      ['A reader gets a mail two days before the date.'],
    ],
  });
});

it.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['trailing spaces', (text) => text.replaceAll('\n', '  \n')],
  ['no-break spaces', (text) => text.replaceAll(': ', ':\u00a0').replaceAll('not started', 'not\u00a0started')],
  ['two kinds of line end', (text) => text.replaceAll('|\n', '|\r\n')],
  ['no final line end', (text) => text.trimEnd()],
  ['colour codes in a heading', (text) => text.replace('L1: Due dates', '\u001b[1m$&\u001b[0m')],
  ['front matter', (text) => `---\ntitle: x\n---\n${text}`],
  [
    'other letter case',
    (text) =>
      text
        .replace(/Owns|Check|Waits on|not started|public-API-change/g, (word) => word.toUpperCase())
        .replace('## L1', '## l1'),
  ],
  ['bold ids', (text) => text.replace(/L\d/g, '**$&**')],
  ['ids in backticks', (text) => text.replace(/L\d/g, '`$&`')],
  ['linked ids', (text) => text.replace(/L\d(?= \||,)/g, '[$&](#x)')],
  ['star bullets', (text) => text.replace(/^- /gm, '* ')],
  ['numbered lists', (text) => text.replace(/^- /gm, '1. ')],
  ['typed bullets', (text) => text.replace(/^- /gm, '• ')],
  ['ticked criteria', (text) => text.replaceAll('[ ]', '[X]')],
  ['the colon outside the bold', (text) => text.replaceAll(':**', '**:')],
  ['no blank lines', (text) => text.replaceAll('\n\n', '\n')],
  ['no outer pipes', (text) => text.replace(/^\| ?(.*)\|$/gm, '$1')],
  [
    'columns in another order, and one more',
    (text) => text.replace(/^\|(.*)\|(.*)\|(.*)\|(.*)\|$/gm, '|$3|$4|$2|$1|$4|'),
  ],
  [
    'a pipe in a cell',
    (text) => text.replace('`make`', '`make | tail`').replace('L0 | not started | |', 'L0 | not started | a \\| b |'),
  ],
  [
    'a pipe in backticks before the state',
    (text) => text.replace(/^\|(.*)\|(.*)\|(.*)\|(.*)\|$/gm, '|$1|$4|$2|$3|').replace('`make`', '`a | b`'),
  ],
  ['an empty table row', (text) => text.replace('| L2 | -', '| | | | |\n| L2 | -')],
  ['a rule straight under a label', (text) => text.replace('public-API-change\n', 'public-API-change\n---\n')],
  ['a wrapped criterion', (text) => text.replace('due after 21', 'due\n  after 21')],
  ['a wrapped list of files', (text) => text.replace('`, `test/due', '`,\n  `test/due')],
  [
    'a label straight under a criterion',
    (text) => text.replace('Risk: public-API-change\n', '').replace('0.20\n', '0.20\nRisk: public-API-change\n'),
  ],
  [
    'an example in a fence',
    (text) =>
      text.replace(
        'Loans run',
        '```md\n## L2: x\nOwns: y\n- [ ] z\n\n| id | Waits on | state |\n|-|-|-|\n```\n\nLoans run',
      ),
  ],
  ['a comment and a quote', (text) => text.replace('Loans run', '<!--\nOwns: y\n-->\n\n> Check: `false`\n\nLoans run')],
  [
    'subheadings that start with ids',
    (text) => text.replace('Loans run', '### L2: how it fits\n\n### L1: notes\n\nLoans run'),
  ],
  ['deeper headings', (text) => text.replace(/^## /gm, '### ')],
])('gives the same wave with %s', (_, change) => {
  expect(change(PLAN)).not.toBe(PLAN);
  expect(meaning(change(PLAN))).toEqual(meaning(PLAN));
});

it.each([
  ['src/**/*.ts, test/**', ['src/**/*.ts', 'test/**']],
  ['**/*.md, **/docs/**', ['**/*.md', '**/docs/**']],
  ['pkg/__init__.py, __main__.py', ['pkg/__init__.py', '__main__.py']],
  ['src/{a,b}.ts, lib/{c, d}/', ['src/{a,b}.ts', 'lib/{c, d}/']],
  ['src/a.ts (parse, print), b.ts', ['src/a.ts (parse, print)', 'b.ts']],
  ['`src/a.ts` (`parse`, `print()`) and `b.ts`', ['src/a.ts (parse, print)', 'b.ts']],
  ['`src/a.ts (parse)`', ['src/a.ts (parse)']],
  ['a.ts (new), b.ts (a new file, like `c.ts`)', ['a.ts', 'b.ts']],
  ['src\\win\\a.ts, src\\*.cs, pkg\\__init__.py', ['src/win/a.ts', 'src/*.cs', 'pkg/__init__.py']],
  ['src/\\*\\*/\\*.ts, my\\_file.py', ['src/**/*.ts', 'my_file.py']],
  ['app/[id]/page.ts, app/(shop)/cart.ts', ['app/[id]/page.ts', 'app/(shop)/cart.ts']],
  ['./a.ts; a.ts; b//c/../d.ts.', ['a.ts', 'b/d.ts']],
  ['`a.ts` `b.ts`', ['a.ts', 'b.ts']],
  ['a.ts src/b.ts', ['a.ts', 'src/b.ts']],
  ['docs/Terms and Conditions.md', ['docs/Terms and Conditions.md']],
  ['[a.ts](a.ts), **b.ts**, "c.ts"', ['a.ts', 'b.ts', 'c.ts']],
  ['a.ts ← new, rather small, b.ts ← edited', ['a.ts', 'b.ts']],
  ['\n- `a.ts` — like `z.ts`, but small\n- b.ts\n- [ ] done', ['a.ts', 'b.ts']],
  ['\n```\na.ts\nb.ts\n```', ['a.ts', 'b.ts']],
  ['.', ['**']],
])('reads the files in %j', (value, files) => {
  expect(sectionOf(`Owns: ${value}`).rows[0].files).toEqual(files);
});

describe('a check', () => {
  it.each([
    ['pytest -k "a_b_ or _c_" tests/*_x*.py', ['pytest -k "a_b_ or _c_" tests/*_x*.py']],
    ["`grep -c 'a*b*' x | tee \\$y`", ["grep -c 'a*b*' x | tee \\$y"]],
    ['`npm run lint` and `npm test` (both quick)', ['npm run lint', 'npm test']],
    ['`` echo `date` ``', ['echo `date`']],
    ['`npm\ntest`', ['npm test']],
    ['\n- `a`\n- b c', ['a', 'b c']],
    ['\n```sh\ncd x\nmake\n```', ['set -e\ncd x\nmake']],
    ['none', []],
  ])('is read from %j', (value, checks) => {
    expect(sectionOf(`Owns: a.ts\nCheck: ${value}`).rows[0].checks).toEqual(checks);
  });

  it('is refused when it is unclear which words are the command', () => {
    expect(sectionOf('Owns: a.ts\nCheck: `make` without `rm -r x`\n\nText').failures).toMatchObject([
      { line: 8, cause: expect.stringContaining('"Check:"') },
    ]);
  });

  it('never comes from the wording of a criterion', () => {
    const wave = sectionOf('Owns: a.ts\n\n- [ ] Check: the total\n- [ ] Two\n  Check: the sum\n  - Check: the rest');
    expect(wave.rows[0].checks).toEqual([]);
    expect(wave.texts.A.criteria).toEqual(['Check: the total', 'Two Check: the sum']);
  });
});

it.each([
  ['A B', ['A', 'B'], null],
  ['a and `B` (its schema)', ['A', 'B'], null],
  ['—', [], null],
  ['A; external: keys, certificates and DNS, B', ['A', 'B'], 'keys, certificates and DNS'],
  ['**External:** the `v2` API', [], 'the `v2` API'],
])('reads what a row waits on from %j', (waits, waitsOn, act) => {
  const { rows } = waveOf([{ id: 'A' }, { id: 'B' }, { id: 'C', waits }]);
  expect(rows[2]).toMatchObject({ waitsOn, gate: act && { on: 'external', act } });
});

it.each(["don't $(touch x)", '-rf | tee', 'Fix __init__.py and 2*3*4', '`total()` and `sum()`'])(
  'keeps the title %s',
  (title) => {
    expect(waveOf(planText([{ id: 'A' }]).replace('Task A', () => title)).rows[0].title).toBe(title);
  },
);

it('tells a row from a longer id and from a heading that starts with the same word', () => {
  const { rows, failures } = waveOf(`## A note first\n\n${planText([{ id: 'A' }, { id: 'A.1' }, { id: 'A-2' }])}`);
  expect([failures, rows.map((row) => row.files[0])]).toEqual([[], ['src/A.ts', 'src/A.1.ts', 'src/A-2.ts']]);
});

it('lists every problem at once, with its line', () => {
  const text = PLAN.replace('| L2 | - | not started', '| L2 | - | soon')
    .replace('L1, L2', 'L9')
    .replace('| L0 | -', '| L 0 | -')
    .replace('| L1 | L0', '| L1 | -');
  expect(problemsOf(text).map(({ line, cause }) => `${line} ${cause}`)).toEqual([
    expect.stringMatching(/^5 "L 0" cannot be/),
    expect.stringMatching(/^7 row L2 has the state "soon"/),
    '8 row L3 waits on "L9", which is not in the table.',
  ]);
});

it.each([
  ['no table', '# Plan\n', null, 'no table'],
  ['a missing column', '| id | state |\n|-|-|\n', 1, 'no "Waits on" column'],
  ['two tables', `${PLAN}\n${planText([{ id: 'Z' }])}`, 42, 'second plan table'],
  ['rows cut off by a blank line', PLAN.replace('| L3 |', '\n| L3 |'), 9, 'cut off'],
  ['an id twice, in another case', PLAN.replace('| L3 |', '| l0 | - | not started | |\n| L3 |'), 8, 'twice'],
  ['two sections', `${PLAN}\n## L2: Again\n`, 42, 'two sections'],
  ['no section', PLAN.replace('## L2: Fines', '## Fines'), 7, 'no section'],
  ['a heading behind colour codes', PLAN.replace('## L2', '\u001b[32m## L2'), 7, 'colour codes'],
  ['two risks', PLAN.replace('Risk:', 'Risk: mechanical\nRisk:'), 29, '"Risk:" twice'],
  ['501 rows', planText(Array.from({ length: 501 }, (_, n) => ({ id: `R${n}` }))), 1, 'at most 500 rows'],
  [
    '50,000 rows',
    `| id | Waits on | state |\n|-|-|-|\n${'| a | - | not started |\n'.repeat(50_000)}`,
    1,
    'at most 500 rows',
  ],
  ['a row of over 1 MB as JSON', PLAN.replace('Loans run', `${'"€'.repeat(210_000)}`), 14, '1 MB'],
  [
    'a row of over 1 MB in several parts',
    PLAN.replace('Loans run', `### Part\n\n${'€'.repeat(120_000)}\n\n`.repeat(3)),
    6,
    '1 MB',
  ],
])('refuses %s', (_, text, line, cause) => {
  expect(problemsOf(text)).toContainEqual({ file: 'PLAN.md', line, cause: expect.stringContaining(cause) });
});

it('takes a task of 150 KB whole', () => {
  const long = 'A long *line* of [text].\n'.repeat(6000);
  expect(waveOf(PLAN.replace('Loans run', `${long}Loans run`)).texts.L1.body).toContain(long);
});

it('reads a wrapped "Needs:" line, but not the prose under it', () => {
  const wave = sectionOf('Owns: a.ts\nWorker: foreground\nNeeds: a key\nfrom the vault\nRotate the key.');
  expect([wave.rows[0].gate.act, wave.texts.A.criteria]).toEqual(['a key from the vault', ['Rotate the key.']]);
});

it('reports a section that has files but no row', () => {
  expect(waveOf(`${PLAN}\n## L9: Lost\n\nOwns: x.ts\n`).notes).toEqual([expect.stringContaining('PLAN.md:44')]);
});

it('names nesting that is too deep for the parser', () => {
  expect(problemsOf(`${PLAN}\n${'- '.repeat(4000)}deep\n`)).toMatchObject([
    { cause: expect.stringContaining('nested') },
  ]);
});
