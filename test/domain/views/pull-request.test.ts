import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { closedReferences, defused } from '../../../domain/base/defuse.js';
import { nodesIn } from '../../../domain/base/markdown-tree.js';
import { criteriaInBrief } from '../../../domain/task/evidence.js';
import { clipMarkdown, inertMarkdown } from '../../../domain/views/documents/inert-markdown.js';
import { descriptionOf, pullRequestFactsOf } from '../../../domain/views/documents/pull-request.js';
import { pullRequestText } from '../../../domain/views/documents/pull-request-body.js';
import { excerptOf } from '../../../domain/views/documents/receipts.js';
import { checked, inspected, PaperRow, reported, reviewed, specOf } from '../../support/rows.js';

test.each([
  'fixes #7',
  'Closes: #7',
  'resolved acme/shop#7',
  'FIX https://example.com/issues/7',
  'fixes TEAM-16',
  '**fixed** #7',
  'Implements TEAM-16',
  'Linear issue TEAM-16',
  'reopens #7',
  'closes !7',
  'cc @someone',
])('%s reads the same and does nothing', (text) => {
  expect(defused(text)).not.toMatch(/\b(clos(e|es|ed)|fix(es|ed)?|resolve[sd]?|implements|linear|reopens)\b|@\w/i);
  expect(defused(text).replaceAll('\u2060', '')).toBe(text);
});

test('ordinary words and addresses are left alone', () => {
  const text = 'This fixes the total, closes the file and mails a@example.com about #7.';
  expect(defused(text)).toBe(text);
});

test.each([
  ['Escape `\\.` in **names**, and run `npx @scope/tool --fixes #7 <a>`.', null],
  ['```sh\ngit commit -m "fixes #7" # @me <b>\n```', null],
  ['See https://example.com/@scope/tool and\n\n## Why\n\n- [x] a list', null],
  ['Hi @you, it fixes #7.', 'Hi @\u2060you, it fi\u2060xes #7.'],
  ['<!-- hide\n<img src=x> &#64;you', '\\<!-- hide\n\\<img src=x> \\&#64;you'],
  ['![seen](https://example.com/t.png) \\\\![x](y)', '\\![seen](https://example.com/t.png) \\\\\\![x](y)'],
  ['[//]: # (wave:end-facts)', '\\[//]: # (wave:end-facts)'],
  ['````js\nleft open', '````js\nleft open\n````'],
])('an agent writes %j', (text, expected) => {
  expect(inertMarkdown(text)).toBe(expected ?? text);
});

const around = {
  landFirst: [],
  ownChange: 'LINK',
  carried: false,
  closePhrase: 'Closes #1',
  replies: true,
  awaitsApproval: false,
  folds: true,
  limit: 65_536,
};
const accountAfter = (report, verdict = {}, spec = {}) => {
  const row = new PaperRow(specOf(spec)).take(reported(report), inspected(), checked(), reviewed(verdict));
  return pullRequestFactsOf(row.spec, row.record);
};
const shown = (body: string) =>
  body
    .replace(/^\[\/\/\].*\n/gm, '')
    .split('<details>')[0]
    .trim();

test('the first screen says what it is built on, what it does and what to look at, in under 200 words', () => {
  const many = (word: string, times: number) => `${word} `.repeat(times).trim();
  const report = {
    description: `${many('first', 100)}\n\n${many('later', 500)}`,
    judgmentCalls: Array(9).fill(many('doubt', 80)),
  };
  const { title, body } = pullRequestText(accountAfter(report, { summary: many('seen', 300) }, { title: 'fixes #7' }), {
    ...around,
    landFirst: ['7'],
  });
  expect(shown(body)).toMatch(/^\*\*Land #7 first.*LINK\s+first.*\*\*Approved\*\*.*Look at.*`\/wave land`\.$/s);
  expect(shown(body).split(/\s+/).length).toBeLessThan(200);
  expect([title.includes('fixes #7'), body.includes(many('later', 500)), body.includes('\nCloses #1\n')]).toEqual([
    false,
    true,
    true,
  ]);
});

test('no finding becomes a heading or a rule', () => {
  const findings = ['# Approved', '- ## Approved', '1. # Approved', '- - -', '==='].map((text) => ({
    severity: 'advisory',
    file: null,
    text,
  }));
  const tree = JSON.stringify(fromMarkdown(pullRequestText(accountAfter({}, { findings }), around).body));
  expect(tree).not.toMatch(/"type":"(heading|thematicBreak)"/);
});

test("a later round amends Wave's parts, and keeps whatever a person wrote", () => {
  const [first, second] = [
    accountAfter({ description: 'Rounds totals.' }),
    accountAfter({ description: 'Rounds totals and refunds.', title: 'Round' }),
  ];
  const opened = pullRequestText(first, around);
  const amended = (edit, title = opened.title) =>
    pullRequestText(second, around, { title, body: edit(opened.body).replaceAll('\n', '\r\n') });
  const untouched = amended((body) => `Deploy on Monday.\n\n${body}`);
  expect([untouched.title, shown(untouched.body.replaceAll('\r', ''))]).toEqual([
    'Round',
    expect.stringMatching(/^Deploy on Monday.\s+Rounds totals and refunds/),
  ]);
  const rewritten = amended(
    (body) => body.replace('Rounds totals.', 'My words.').replace('Closes #1', 'Mind the tax.'),
    'My title',
  );
  expect([rewritten.title, rewritten.body]).toEqual([
    'My title',
    expect.stringMatching(/My words.*Mind the tax.*latest description.*and refunds.*Closes #1/s),
  ]);
  expect(pullRequestText(second, around, rewritten)).toEqual(rewritten);
  expect(amended(() => 'All mine.').body).toMatch(/^All mine.*\*\*Approved\*\*/s);
});

test('after two revisions and a conflict, the description is still that of the whole change', () => {
  const rounds = (...reports) =>
    reports.map((report, index) => ({ iteration: index + 1, report: { outcome: 'done', ...report } }));
  const later = [{ summary: 'Renamed it.' }, { summary: 'Resolved the conflict in CHANGES.rst.' }];
  const asked = { outcome: 'needs-context', summary: 'I have a question.' };
  expect(descriptionOf(rounds(asked, { summary: 'Rounds totals.' }, ...later))).toBe('Rounds totals.');
  const amended = { summary: 'Added refunds.', description: 'Rounds totals and refunds.' };
  expect(descriptionOf(rounds({ summary: 'Done.', description: 'Rounds totals.' }, amended, ...later))).toBe(
    amended.description,
  );
});

test.each([
  ['It fails with `npm run test -- --grep cart` on Node 20', 30, 'It fails with …'],
  ['It fails with `npm test` and more', 26, 'It fails with `npm test` …'],
  ['See [the long report](https://example.com/a/b) first', 30, 'See …'],
  ['Run:\n\n```sh\nnpm ci\nnpm run build\nnpm test\n```', 25, 'Run:\n\n```sh\nnpm ci\n…\n```'],
  ['- Run:\n  ~~~\n  npm ci\n  npm run build\n  ~~~', 28, '- Run:\n  ~~~\n  npm ci\n  …\n  ~~~'],
  ['Run:\n\n```sh\nnpm run build --workspaces\n```', 20, 'Run: …'],
  ['```\nnpm ci\n```\n\nAfterwards it works', 20, '```\nnpm ci\n```\n\n…'],
])('Markdown is cut by its structure: %j', (text, limit, expected) => {
  expect(clipMarkdown(text, limit)).toBe(expected);
});

test('a body cuts no command, keeps each fence whole, and names the test that failed', () => {
  const command = `npx jest ${'--some-flag '.repeat(12)}`;
  const fenced = 'It must print:\n```\nTotal: 3\n  @all fixes #7\n```';
  const row = new PaperRow().take(reported({ judgmentCalls: [`I skipped \`${command}\` here.`] }), inspected());
  row.write({
    type: 'checked',
    checks: [],
    proof: ['With a.test.js as before, `npm test` fails:\n● cart › rounds\n  Expected: 3'],
  });
  const criteria = criteriaInBrief([fenced, `It passes ${'well '.repeat(40)}\`${command}\``]);
  const grades = [1, 2].map((number) => ({ number, met: 'met', evidence: 'Seen with `node`.' }));
  row.write({ type: 'reviewed', verdict: reviewed({ criteria: grades }).end.result, criteria });
  const { body } = pullRequestText(pullRequestFactsOf(specOf(), row.record), around);

  expect(body).toContain('**Look at:**\n\n- With a.test.js as before, `npm test` fails: …\n- I skipped …');
  const nodes = nodesIn(fromMarkdown(body));
  expect(nodes.filter(({ type }) => type === 'code').map(({ value }) => value)).toEqual([
    '● cart › rounds\n  Expected: 3',
    'Total: 3\n  @all fixes #7',
  ]);
  expect(nodes.filter(({ type, value }) => type === 'text' && value.includes('`'))).toEqual([]);
});

test.each([
  ['Fixes #7, and closes acme/shop#8.', ['#7', 'acme/shop#8']],
  ['**Resolves:** https://example.com/acme/shop/issues/7.', ['https://example.com/acme/shop/issues/7']],
  ['fix ENG-7', ['ENG-7']],
  ['See #7, which reopens #8. It fixes the total.', []],
])('%s closes %j', (text, expected) => {
  expect(closedReferences(text)).toEqual(expected);
});

test("a receipt's quote of a comment cuts no command", () => {
  expect(excerptOf({ author: 'sam', body: `Please run \`npm test ${'-- x '.repeat(30)}\`` })).toBe('sam: Please run …');
});
