import { expect, it } from 'vitest';
import { layOutIssue, readIssue } from '../../../domain/sources/issue/read.js';
import { ISSUE } from './examples.js';

function meaning(text) {
  const { row, statuses, claim } = readIssue('02', 'i.md', layOutIssue('i.md', text));
  const values = (stated) => stated.map(({ value }) => value);
  const { title, checks, findings } = row;
  return {
    title,
    statuses,
    claim,
    checks,
    findings,
    risk: row.risk?.value,
    files: values(row.files),
    blockers: values(row.blockers),
    criteria: row.text.criteria,
  };
}

it('reads the header and the criteria', () => {
  expect(meaning(ISSUE)).toEqual({
    title: 'Fines',
    statuses: ['ready-for-agent'],
    claim: null,
    checks: [],
    findings: [],
    risk: 'mechanical',
    files: ['src/fines/**', 'test/fines.test.ts'],
    blockers: ['01'],
    criteria: ['A late day costs 0.20', 'The fine stops at 10.00'],
  });
});

it.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['no blank lines', (text) => text.replaceAll('\n\n', '\n')],
  ['plain labels in lower case', (text) => text.replace(/\*\*([\w ]+:)\*\*/g, (_, label) => label.toLowerCase())],
  ['a hyphen in the title', (text) => text.replace('—', '-')],
  ['a colon and a short number in the title', (text) => text.replace('02 —', '#2:')],
  ['no dash in the title', (text) => text.replace('— ', '')],
  ['a heading in capitals', (text) => text.replace('Acceptance criteria', 'ACCEPTANCE CRITERIA:')],
  ['criteria without boxes', (text) => text.replaceAll('[ ] ', '')],
  ['files on one line', (text) => text.replace(/\n- src.*\n- /, ' src/fines/**, ')],
  [
    'files and blockers as sections',
    (text) => text.replace('**Files:**', '## Files').replace('**Blocked by:**', '## Blocked by\n-'),
  ],
  ['tasks in another section', (text) => `${text}\n## Notes\n\n- [ ] Later\n`],
  ['a command', (text) => text.replace('**Risk:**', '**Check:** `touch x`\n**Risk:**')],
])('gives the same row with %s', (_, change) => {
  expect(change(ISSUE)).not.toBe(ISSUE);
  expect(meaning(change(ISSUE))).toEqual(meaning(ISSUE));
});

it.each([
  ['None — it can start now', []],
  ['#1, 03 and other#04', ['1', '03', 'other#04']],
  ['#01 #03', ['01', '03']],
  ['`#01` (the schema, mostly), [#03](03-x.md)', ['01', '03']],
  ['\n- #01 — the schema\n- #03', ['01', '03']],
])('reads the blockers in %j', (value, blockers) => {
  expect(meaning(ISSUE.replace('#01', value))).toMatchObject({ blockers, findings: [] });
});

it.each([
  ['a blocker in words', ISSUE.replace('#01', 'the schema work'), 10, 'no issue number'],
  [
    'a blocker below the header',
    `${ISSUE.replace('**Blocked by:** #01', '')}\n**Blocked by:** #01\n`,
    21,
    'Move it up',
  ],
  ['another number in the title', ISSUE.replace('# 02', '# 03'), 1, 'numbered 03'],
])('fails %s', (_, text, line, detail) => {
  expect(meaning(text).findings).toMatchObject([{ result: 'fail', line, detail: expect.stringContaining(detail) }]);
});
