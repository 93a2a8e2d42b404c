import { expect, test } from 'vitest';
import { countedRemarks, isCommand, marker, objectorsOf } from '../../../domain/row/remarks.js';
import { commandIn, commitSeen, parseCommand, staleness } from '../../../domain/row/reply-commands.js';

test.each([
  ['/wave Use cents\nin refunds too', { action: 'tell', text: 'Use cents\nin refunds too' }],
  ['/wave and round down', { action: 'tell', text: 'and round down' }],
  ['/wave improve the name', { action: 'tell', text: 'improve the name' }],
  ['/wave yes', { action: 'tell', text: 'yes' }],
  ['/Wave Approve.\r\n', { action: 'approve', reason: undefined }],
  ['/wave approve we agreed', { action: 'approve', reason: 'we agreed' }],
  ['/wave land ', { action: 'land' }],
  ...[
    '/wave',
    '/wave aprove',
    '/wave approved it',
    '/wave lnad',
    '/wave land after #12',
    '/wave park\nfor now',
    '/wave merge',
  ].map((body) => [body, { refusal: expect.stringContaining('nothing was done') }]),
])('%j', (body, wish) => {
  expect([isCommand(body), parseCommand(body)]).toEqual([true, wish]);
});

test.each(['> /wave land', 'Try\n/wave land', '`/wave land`', '/waves', `${marker('revision 2')}\n\n/wave land`])(
  '%j is no command',
  (body) => {
    expect(isCommand(body)).toBe(false);
  },
);

test('a yes must be later than the stop and the push', () => {
  expect([4000, 5000].map((at) => staleness({ stoppedAt: 1000, pushedAt: 5400 }, at) === null)).toEqual([false, true]);
});

test('a `land` is for the commit that the PR showed, and for no later revision', () => {
  const row = {
    offer: { since: 4000, commits: ['reviewed', 'restacked'] },
    delivery: { at: 5400, head: 'restacked' },
    stoppedAt: null,
    pushedAt: 9000,
  };
  expect([4000, 5000, 9000].map((at) => commitSeen(row, at))).toEqual([null, 'reviewed', 'restacked']);
  expect(commitSeen({ ...row, offer: null }, 9000)).toBeNull();
});

const host = { reviewBots: ['lint'], replies: true };
const place = { path: 'a', line: 1, hunk: '', resolved: false };
const remark = (id: string, fields = {}) => ({
  id,
  author: id,
  canWrite: true,
  isBot: false,
  isSelf: false,
  body: 'Hm',
  at: 10,
  edited: false,
  ...fields,
});

test.each([
  [{ place }, { action: 'tell', text: 'On a:1: Use cents' }],
  [{ place, body: '/wave park' }, { action: 'park' }],
  [{ place: { ...place, resolved: true } }, { refusal: expect.stringContaining('resolved') }],
  [{ edited: true }, { refusal: expect.stringContaining('edit') }],
])('a command with %j', (fields, wish) => {
  expect(commandIn(remark('a', { body: '/wave Use cents', ...fields }))).toEqual(wish);
});

test('where nobody hears commands, one on a line is an ordinary line comment', () => {
  const remarks = [remark('line', { body: '/wave Use cents', place }), remark('plain', { body: '/wave land' })];
  const counted = (replies) => countedRemarks(remarks, { replies }).map(({ id }) => id);
  expect([counted(true), counted(false)]).toEqual([[], ['line']]);
});

test("writers count, also the token's own user, and of bots only those that are named", () => {
  const remarks = [
    ...[
      remark('self', { isSelf: true }),
      remark('lint[bot]', { isBot: true, canWrite: false }),
      remark('other[bot]', { isBot: true }),
    ],
    ...[
      remark('outsider', { canWrite: false }),
      remark('done', { place: { ...place, resolved: true } }),
      remark('wave', { body: marker('x') }),
    ],
  ];
  expect(countedRemarks(remarks, host).map(({ id }) => id)).toEqual(['self', 'lint[bot]']);
});

test.each([
  ['a plain comment', { remarks: [remark('a')] }, [], null, 0],
  ['a line comment', {}, [], null, 1],
  ['one that a Worker was given', {}, ['given:a'], null, 0],
  ['one that an approval followed', { approvedAt: 11 }, [], null, 0],
  ['one that followed an approval', { approvedAt: 9 }, [], null, 1],
  [
    'a request for changes, revised or not',
    { changeRequests: [{ author: 'b', canWrite: true }] },
    ['given:a'],
    null,
    1,
  ],
  ["both, at the operator's word", { changeRequests: [{ author: 'b', canWrite: true, at: 10 }] }, [], 11, 0],
  ['a request for changes after that word', { changeRequests: [{ author: 'b', canWrite: true, at: 12 }] }, [], 11, 1],
  ['one written after that word', {}, [], 9, 1],
])('%s', (_, state, observed, overriddenAt, objections) => {
  const pr = { changeRequests: [], approvedAt: null, remarks: [remark('a', { place })], ...state };
  expect(objectorsOf(pr, host, observed, overriddenAt)).toHaveLength(objections);
});
