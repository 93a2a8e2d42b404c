import { expect, test } from 'vitest';
import { countedRemarks, isCommand, marker, objectorsOf } from '../../../domain/row/remarks.js';
import { staleness, wishOf } from '../../../domain/row/replies.js';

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
  expect([isCommand(body), wishOf(body)]).toEqual([true, wish]);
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
  expect(countedRemarks(remarks, ['lint']).map(({ id }) => id)).toEqual(['self', 'lint[bot]']);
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
  ["both, at the operator's word", { changeRequests: [{ author: 'b', canWrite: true }] }, [], 11, 0],
  ['one written after that word', {}, [], 9, 1],
])('%s', (_, state, observed, overriddenAt, objections) => {
  const pr = { changeRequests: [], approvedAt: null, remarks: [remark('a', { place })], ...state };
  expect(objectorsOf(pr, [], observed, overriddenAt)).toHaveLength(objections);
});
