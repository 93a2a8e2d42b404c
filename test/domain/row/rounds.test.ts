import { expect, test } from 'vitest';
import { lastKeptReport, roundReturnedTo } from '../../../domain/row/round-changes.js';
import { recordOf } from '../../../domain/row/transition.js';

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
