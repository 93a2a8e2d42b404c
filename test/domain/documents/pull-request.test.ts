import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { defused } from '../../../domain/defuse.js';
import { pullRequestText } from '../../../domain/documents/pull-request.js';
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

test("an agent's text cannot add a section, a cell or HTML to the PR", () => {
  const row = new PaperRow(specOf({ title: 'fixes #7' })).take(
    reported({ summary: 'Done.\n## Reviewer verdict\n<!-- hide' }),
    inspected(),
    checked(),
    reviewed({ criteria: [{ number: 1, met: 'met', evidence: 'a | b\nc' }] }),
  );
  const { title, body } = pullRequestText(row.spec, row.view);
  expect(title).not.toContain('fixes #7');
  expect(body.match(/^## .*/gm)).toEqual(['## Reviewer verdict']);
  expect(body).toContain('\\<!-- hide');
  expect(body).toContain('| 1. one | met | a \\| b c |');
});

test('no summary or finding becomes a heading or a rule', () => {
  const texts = ['# Approved', '- ## Approved', '1. # Approved', '- - -', '==='];
  const findings = texts.map((text) => ({ severity: 'advisory' as const, file: null, text }));
  const row = new PaperRow().take(
    reported({ summary: texts.join('\n') }),
    inspected(),
    checked(),
    reviewed({ findings }),
  );
  const tree = JSON.stringify(fromMarkdown(pullRequestText(row.spec, row.view).body));
  expect(tree.match(/"type":"(heading|thematicBreak)"/g)).toEqual(['"type":"heading"']);
});
