import { expect, test } from 'vitest';
import { eventOf, holdBasis } from '../../../domain/row/forge-events.js';
import { entryOnNews } from '../../../domain/row/routing-delivery.js';
import { recordOf } from '../../../domain/row/transition.js';

const agent = { executor: 'claude', model: null };
const delivered = [
  { type: 'dispatched', branch: 'b', anchor: 'a', builtOn: [], host: 'here', agent, criteria: 1 },
  {
    type: 'inspected',
    inspection: { head: 'h', changedCount: 1, changed: ['a'], contested: [], outside: [] },
    anchor: 'a',
  },
  { type: 'published', pr: { url: 'u', number: 1, head: 'h' } },
];
const route = { to: 'stop', reason: 'ci-failed', question: 'Red', findings: ['Red'] };
const red = [...delivered, { type: 'turn-begun', step: 'land' }, { type: 'routed', route }];
const rowAfter = (entries) =>
  recordOf(
    'A',
    entries.map((entry, at) => ({ ...entry, at })),
  );
const open = {
  state: 'open',
  base: 'main',
  head: 'h',
  ci: 'passed',
  changeRequests: [],
  remarks: [],
  approvedAt: null,
};

/** The row after the watcher has seen this PR, or null if that is no news. The same news never comes twice. */
function afterSeeing(entries, pr) {
  const row = rowAfter(entries);
  const stopped = row.phase.is === 'stopped';
  const look = (observed) =>
    eventOf({ ...open, ...pr }, { head: 'h', base: 'main', stopped, stoppedByCi: stopped, observed });
  const event = look([]);
  if (event) expect(look([event.key])).toBeNull();
  return event && rowAfter([...entries, entryOnNews(row, event)]);
}

test('a stop for CI clears once the reviewed commit is green', () => {
  expect(afterSeeing(red, {})).toMatchObject({
    phase: { is: 'delivered' },
    round: { number: 1 },
  });
  for (const pr of [{ ci: 'failed' }, { ci: 'pending' }, { head: 'other' }]) expect(afterSeeing(red, pr)).toBeNull();
});

test("an approval waives that commit's CI without a round, and a word for the Worker keeps the log", () => {
  const decided = (decision) => rowAfter([...red, { type: 'decided', decision }]);
  expect(decided({ action: 'approve' })).toMatchObject({
    phase: { is: 'delivered' },
    consents: [{ question: 'ci-failed', content: 'h' }],
  });
  expect(decided({ action: 'tell', text: 'Mend it' }).round.findings[0]).toBe('Red');
});

test('a PR that a merge queue put out is held until a person says more', () => {
  const { held } = afterSeeing(delivered, { ejection: { id: '1', reason: 'failed_checks' } }).landing;
  expect([held.why, held.basis]).toEqual([expect.stringContaining('failed_checks'), undefined]);
});

test.each([
  { kind: 'opposed', why: 'sam has requested changes', basis: 'b' },
  { kind: 'unheld' },
  { kind: 'ejected', text: 'failed_checks' },
])('news of the forge leaves a question as it was asked, so an answer on its way still counts: $kind', (news) => {
  const gated = [...delivered.slice(0, -1), { ...delivered.at(-1), gated: true }];
  const asked = rowAfter(gated);
  const { phase, stoppedAt, stopCount } = rowAfter([...gated, entryOnNews(asked, news)]);
  expect(asked.phase.stop.reason).toBe('public-api-approval-required');
  expect([phase, stoppedAt, stopCount]).toEqual([asked.phase, asked.stoppedAt, 1]);
});

test.each([
  ['nothing', {}, undefined],
  ['an approval', { approvedAt: 1 }, 'unheld'],
  [
    'a request for changes that has been seen',
    { changeRequests: [{ id: '1', author: 'sam', canWrite: true }] },
    'opposed',
  ],
  ['another base', { base: 'release' }, 'retargeted'],
  ['a merge into another base', { state: 'merged', base: 'release' }, 'retargeted'],
  ["someone's commit", { head: 'theirs' }, 'pushed'],
  ["an earlier commit of Wave's", { head: 'earlier' }, undefined],
])('the watcher of a held PR that sees %s', (_, change, kind) => {
  const watched = {
    head: 'h',
    base: 'main',
    held: { basis: holdBasis(open) },
    stopped: false,
    observed: ['head:earlier', 'review:1'],
  };
  expect(eventOf({ ...open, ...change }, watched)?.kind).toBe(kind);
});
