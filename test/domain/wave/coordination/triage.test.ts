import { expect, test } from 'vitest';
import { closureBoard } from '../../../support/closure.js';

const request = { kind: 'request', agent: 'A8', targets: ['capability:sql'] };
const asks = (summary) => ({ kind: 'clarification-request', summary });

test('a capability goes to the preferred agent, else the least busy, then the lowest id, else a person', () => {
  const board = closureBoard();
  expect(board.post(request, { sql: ['A9', 'A10'] }).assignee).toBe('A10');
  expect([1, 2, 3].map(() => board.post(request).assignee)).toEqual(['A1', 'A2', 'A1']);
  expect(board.post({ ...request, targets: ['capability:art'] })).toMatchObject({ assignee: null, escalated: true });
});

test("a clarification goes to a cited decision, a path's owner, or its topic's steward", () => {
  const board = closureBoard();
  const { id } = board.post({ kind: 'decision', summary: 'Use UTC' });
  expect(board.post(asks(`Which zone, given ${id}?`))).toMatchObject({
    status: 'resolved',
    response: expect.stringContaining('Use UTC'),
  });
  expect(
    ['May I edit `A10/x.ts`?', 'Which README?', 'Who wins?'].map((text) => board.post(asks(text)).assignee),
  ).toEqual(['A10', 'A9', 'A8']);
});

test('after two unanswered routes it is put to a person, whom no agent can speak for', () => {
  const board = closureBoard();
  const { id } = board.post(asks('Is cart async?'));
  for (const route of ['A1', 'A8']) {
    expect(board.records[0]).toMatchObject({ assignee: route, escalated: false });
    board.set(route, { briefedAt: 2 });
    board.triage();
  }
  expect(board.records[0].escalated).toBe(true);
  expect(board.post({ id, status: 'resolved' })).toBe(`${id} waits for a person.`);
  board.post({ kind: 'decision', dependsOn: [id] });
  expect(board.post({ id, agent: 'ops', response: 'Yes' })).toMatchObject({ status: 'resolved', response: 'ops: Yes' });
});
