import { describe, expect, test } from 'vitest';
import { commitSubject, exampleSubjects } from '../../domain/agents/commit-subject.js';
import { readResult, resultJsonSchema } from '../../domain/agents/roles.js';
import { reviewerBrief } from '../../domain/briefs/reviewer.js';
import { workerBrief } from '../../domain/briefs/worker.js';
import { mentionsIn } from '../../domain/row/mentions.js';
import { inspected, reported, specOf } from '../support/rows.js';

const rows = ['Round totals', 'Round the total', 'Add gift tags'].map((title, at) =>
  specOf({ id: `${at + 1}`, title }),
);
const input = {
  ...{ wave: 'w', spec: rows[1], rows, iteration: 1, anchor: 'a', scratch: '/s', checks: [], findings: [] },
  text: { body: 'Do it.', criteria: ['It is done'] },
  guidance: { answers: [], rulings: [] },
};
const review = { ...input, inspection: inspected().inspection, report: null, diffFile: '/s/diff' };
const reportOf = (fields) => reported(fields).end.result;

describe('nothing to do', () => {
  test('is welcome, with the rows and PRs that a row could be a duplicate of', () => {
    const { facts } = workerBrief({ ...input, pullRequests: ['PR 9: Round half up'] });
    expect(facts).toMatch(/"already-done".*"duplicate".*partly done/s);
    expect(facts).toMatch(/Earlier rows:.*1 \(Round totals\).*Later rows.*3 \(Add gift tags\).*PR 9: Round half up/s);
  });

  test('is not offered to a role whose work another row gathers', () => {
    const spec = { ...rows[1], part: { role: 'implementer' } };
    expect(workerBrief({ ...input, spec }).facts).not.toContain('already-done');
    expect(JSON.stringify(resultJsonSchema('implementer'))).not.toContain('already-done');
  });

  test('of very many rows, those with a like title are listed', () => {
    const many = Array.from({ length: 100 }, (_, at) => specOf({ id: `W${at}`, title: `Translate page ${at}` }));
    expect(workerBrief({ ...input, rows: [...many, ...rows] }).facts).toMatch(/1 \(Round totals\)\n- and 61 more rows/);
  });

  test('a duplicate must name its original', () => {
    expect(readResult('worker', { outcome: 'duplicate', summary: 'The same.' }, [])).toEqual({
      fault: expect.stringContaining('"of"'),
    });
  });

  test("a user's template cannot take from the Reviewer what its approval means", () => {
    const claim = { kind: 'already-done', evidence: '', commit: 'h', rows: [] };
    expect(reviewerBrief({ ...review, claim }).facts).toMatch(
      /There is no change.*only if every criterion is fully met/s,
    );
  });
});

test('the Reviewer is told of the same guides as the Worker', () => {
  for (const { facts } of [workerBrief, reviewerBrief].map((brief) =>
    brief({ ...review, guides: ['CONTRIBUTING.md'] }),
  ))
    expect(facts).toContain('Read CONTRIBUTING.md');
});

test('a later round has the whole last report, and one numbering for all its points', () => {
  const lastReport = reportOf({ judgmentCalls: ['Zero is free.'], notes: ['Yen has no cents.'] });
  const { facts } = workerBrief({
    ...input,
    lastReport,
    points: ['sam: Use cents'],
    findings: ['It fails.', 'It leaks.'],
  });
  expect(facts).toMatch(/Zero is free.*Yen has no cents.*Point 1, by sam.*Point 2: It fails.*Point 3: It leaks/s);
});

test("the example subjects are people's, and invite no invented number", () => {
  const commits = [
    ['dependabot[bot] <support@example.com>', 'Bump the npm group with 3 updates (#1234)'],
    ['Sam <sam@example.com>', 'Bump jest from 29.1.0 to 29.2.0 (#1233)'],
    ['Renovate Bot <bot@example.com>', 'Update dependency eslint to v9'],
    ['Sam <sam@example.com>', '14.0.1'],
    ['Sam <sam@example.com>', 'Mark W1 done'],
    ['Abbot <abbot@example.com>', 'Fix the help of hidden options (#1232)'],
  ].map(([author, subject]) => ({ author, subject }));
  expect(exampleSubjects(commits)).toEqual(['Fix the help of hidden options']);
  expect(['Round (#1235)', 'Round (#2)'].map((title) => commitSubject(rows[1], title))).toEqual([
    'Round',
    'Round (#2)',
  ]);
});

test.each([
  ['It rounds. This also fixes row 4, as it happens.', [['4', 'This also fixes row 4, as it happens.']]],
  ['The same cause as #4 and w7.', ['4', 'W7'].map((row) => [row, 'The same cause as #4 and w7.'])],
  ['Task A needs nothing now', [['A', 'Task A needs nothing now']]],
  ['A fix of 4 lines, for #41 and W70.', []],
])('what a Worker says of other rows is found: %s', (summary, expected) => {
  const found = mentionsIn(reportOf({ summary }), ['4', 'W7', 'A']);
  expect(found.map(({ row, text }) => [row, text])).toEqual(expected);
});
