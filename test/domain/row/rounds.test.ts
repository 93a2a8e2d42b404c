import { expect, test } from 'vitest';
import { lastKeptReport, roundReturnedTo } from '../../../domain/row/round-changes.js';
import { recordOf } from '../../../domain/row/transition.js';
import { LEFT_OUT } from '../../../domain/task/left-out.js';
import * as paper from '../../support/rows.js';

const fold = (...entries) =>
  recordOf(
    'A',
    entries.map((entry, at) => ({ ...entry, v: 1, at })),
  );
const reported = (summary: string, ...judgmentCalls: string[]) => ({
  type: 'reported',
  report: { outcome: 'done', summary, judgmentCalls, reviewerFocusItems: [], questions: [] },
});
const inspected = (anchor: string, head: string) => ({ type: 'inspected', anchor, inspection: { head, outside: [] } });
const disposed = (ref: string, disposition: string) => ({
  type: 'decided',
  decision: { action: 'dispose', refs: [ref], disposition },
});

test('what an agent discloses again is listed once, and the refs in stored decisions still mean what they meant', () => {
  const { disclosures } = fold(
    reported('one', 'Zero is free.'),
    reported('two', 'zero is  free', 'Yen has no cents.', 'Tax is left out.'),
    disposed('A.2', 'resolved-in-slice'),
    disposed('A.3', 'filed:#7'),
  );
  expect(disclosures.map(({ ref, text, disposition }) => [ref, text, disposition])).toEqual([
    ['A.1', 'Zero is free.', 'resolved-in-slice'],
    ['A.3', 'Yen has no cents.', 'filed:#7'],
    ['A.4', 'Tax is left out.', 'open'],
  ]);
});

test('a row whose adaptation is undone is described by the report of the commit that it is back at', () => {
  const adapted = [
    { type: 'dispatched', branch: 'b', anchor: 'main', builtOn: [] },
    reported('Did the task.'),
    inspected('main', 'own'),
    { type: 'routed', route: { to: 'send-back', findings: [], fit: { on: [{ row: 'B' }], optional: ['B'] } } },
    reported('Adapted to B.'),
    inspected('B', 'adapted'),
  ];
  const told = (row) => [roundReturnedTo(row)?.iteration, lastKeptReport(row)?.summary];
  expect(told(fold(...adapted))).toEqual([undefined, 'Adapted to B.']);
  expect(told(fold(...adapted, { type: 'returning', keep: 0 }, { type: 'returned' }))).toEqual([1, 'Did the task.']);
});

test('what is left out of the commit goes to the Worker with a failure, and stays disclosed only while it holds', () => {
  const [source, secret] = [`${LEFT_OUT} lib/a.js.`, `${LEFT_OUT} .env.`];
  const row = new paper.PaperRow().take(
    paper.reported(),
    paper.inspected({ leftOut: [source, secret] }),
    paper.checked('failed'),
  );
  expect(row.record.round.findings.slice(1)).toEqual([source, secret]);
  row.take(paper.reported(), paper.inspected({ head: 'h2', leftOut: [secret] }));
  expect(row.record.disclosures.map(({ text, disposition }) => [text, disposition])).toEqual([
    [source, 'resolved-in-slice'],
    [secret, 'open'],
  ]);
});
