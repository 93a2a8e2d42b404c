import { expect, test } from 'vitest';
import { positionOf } from '../../../../domain/row/position.js';
import { route } from '../../../../domain/row/routing.js';
import { taskOf } from '../../../../domain/task/compile-recipe.js';
import { GATE_NAMES } from '../../../../domain/wave/closure/gates.js';
import { closureGrants } from '../../../../domain/wave/closure/grants.js';
import { chooseRows } from '../../../../domain/wave/scheduling.js';
import { closureBoard } from '../../../support/closure.js';
import { PaperRow, specOf } from '../../../support/rows.js';

const started = (board) => chooseRows(board, { parallel: 9, halted: false }).map(({ id }) => id);
const turns = (board) =>
  closureGrants(board).map(({ row, turn }) => `${row} ${turn.objection?.lead.split('"')[1] ?? turn.for}`);
const proof = { completion: 'integrated', durability: 'none', proof: 'unit', state: 'met' };

const FAILURES = [
  ['proof', 'A2', { A2: { proof: { ...proof, completion: 'contract' } } }],
  ['proof', 'A2', { A2: { proof: { ...proof, state: 'gap' } } }],
  ['proof', 'A2', { A2: { docDelta: null } }],
  ['promotions', 'A1', { A1: { components: [{ component: 'cart', level: 'alpha', state: 'met' }] } }],
  ['assignments', 'A1', {}, (board) => board.post({ kind: 'request', targets: ['capability:sql'] })],
  [
    'dependencies',
    'PR',
    {},
    (board) => board.tickets.push({ required: true, status: 'open' }, { required: false, status: 'open' }),
  ],
  ['review', 'A6', { A6: { verdict: 'blocked' } }],
  ['deployment', 'A7', { A7: { deployments: [{ service: 'shop', state: 'deploying' }] } }],
  ['integration', 'A8', { A8: { integration: { state: 'needs-more-work' } } }],
  ['documentation', 'A9', { A9: { docClosure: { state: 'delta', paths: [] } } }],
  ['documentation', 'A9', { A1: { docDelta: { state: 'shared-plan', paths: [] } } }],
  ['matrix', 'A9', {}, (board) => board.updates.get('A9').closure.matrixFaults.push('cart is not beta')],
  ['evaluator', 'A0', { A0: { verdict: 'concerns' } }],
  ['evaluator', 'A0', { A0: { gate: { live: 'blocked' } } }],
  ['clarifications', 'A1', {}, (board) => board.post({ kind: 'clarification-request', summary: 'Is cart async?' })],
  ['questions', 'PR', {}, (board) => board.post({ kind: 'human-feedback' })],
];

test('with every gate passed, the delivery starts; and every gate has a case below', () => {
  expect([started(closureBoard()), turns(closureBoard())]).toEqual([['PR'], []]);
  expect([...new Set(FAILURES.map(([gate]) => gate))]).toEqual(GATE_NAMES);
});

test.each(FAILURES)('the gate %s alone blocks, and only %s hears of it', (gate, owner, claims, arrange = () => {}) => {
  const board = closureBoard(claims);
  arrange(board);
  expect([started(board), turns(board)]).toEqual([[], [`${owner} ${gate}`]]);
});

test('after an owner has run again, the roles after it do, and nothing starts on their old result', () => {
  const board = closureBoard();
  for (const id of ['A2', 'A8', 'A9']) board.set(id, { builtOn: [{ row: 'A1', head: 'A1', edition: 0 }] });
  board.set('A0', { phase: 'due', started: false });
  board.updates.get('A1').delivery.edition = 1;
  expect([started(board), turns(board)]).toEqual([[], ['A8 rerun', 'A9 rerun']]);
});

test('a fault sends its owner back once, then stops it; and the stop lifts when the gate passes', () => {
  const row = new PaperRow(specOf({ part: { role: 'integration' } }));
  const failure = {
    of: 'wave',
    ...closureGrants(closureBoard({ A8: { integration: { state: 'needs-more-work' } } }))[0].turn,
  };
  expect(row.take(failure).step).toBe('work');
  expect(route(positionOf(row.record, taskOf(row.spec)), failure)).toMatchObject({
    reason: 'closure-blocked',
    question: expect.stringContaining('"integration"'),
  });

  const board = closureBoard();
  board.set('PR', { phase: 'stopped', stop: { reason: 'closure-blocked' } });
  expect(turns(board)).toEqual(['PR unblock']);
});
