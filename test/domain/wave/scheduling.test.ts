import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plannedRow } from '../../../domain/row/record.js';
import type { RowSpec } from '../../../domain/task/plan-row.js';
import { updateOf } from '../../../domain/wave/row-update.js';
import { chooseRows, holdOf, workTurn } from '../../../domain/wave/scheduling.js';
import { specOf } from '../../support/rows.js';

function boardOf(rows: Partial<RowSpec>[], known = {}) {
  const specs = rows.map(specOf);
  return {
    rows: specs,
    updates: new Map(specs.map(({ id }) => [id, { ...updateOf(plannedRow(id)), ...known[id] }])),
  };
}
const chosen = (board, parallel = 9, halted = false) => chooseRows(board, { parallel, halted }).map(({ id }) => id);
const delivered = { phase: 'delivered', head: 'sha', delivery: { pr: {}, head: 'sha', edition: 0 } };

test('the longest chain goes first, then plan order', () => {
  const board = boardOf([{ id: 'A' }, { id: 'B' }, { id: 'C' }, { id: 'D', waitsOn: ['C'] }]);
  expect(chosen(board, 2)).toEqual(['C', 'A']);
});

test('a row waits on all its blockers, and for good on a parked one', () => {
  const rows = [{ id: 'A' }, { id: 'B' }, { id: 'C', waitsOn: ['A', 'B'] }];
  for (const phase of ['working', 'stopped', 'dropped']) {
    const board = boardOf(rows, { A: delivered, B: { phase } });
    expect(holdOf(board.rows[2], board)).toEqual({ on: 'rows', ids: ['B'] });
    expect(chosen(board)).toEqual([]);
  }
});

test('rows that share a file run side by side, and yield a short slot to one that shares none', () => {
  const board = boardOf([{ id: 'A' }, { id: 'B', overlaps: ['A'] }, { id: 'C' }]);
  expect([chosen(board), chosen(board, 2)]).toEqual([
    ['A', 'C', 'B'],
    ['A', 'C'],
  ]);
});

const OWNER = { rules: { ownsFiles: true } };

test('an overlapping owner builds on the first, or goes on without it once that is parked', () => {
  const rows = [
    { id: 'A', ...OWNER },
    { id: 'B', overlaps: ['A'], ...OWNER },
  ];
  expect(chosen(boardOf(rows))).toEqual(['A']);
  const [after, without] = [boardOf(rows, { A: delivered }), boardOf(rows, { A: { phase: 'dropped' } })];
  expect([chosen(after), workTurn(after.rows[1], after).bases]).toEqual([
    ['B'],
    [{ row: 'A', head: 'sha', edition: 0 }],
  ]);
  expect([chosen(without), workTurn(without.rows[1], without).bases]).toEqual([['B'], []]);
});

test('a halted wave still lets a row open its PR', () => {
  expect(chosen(boardOf([{ id: 'A' }, { id: 'B' }], { B: { started: true, needsAgent: false } }), 9, true)).toEqual([
    'B',
  ]);
});

test('two overlapping owners never run together, whatever ends, stops or is woken', () => {
  const links = fc.array(fc.array(fc.constantFrom('', '', 'waitsOn', 'overlaps'), { minLength: 8, maxLength: 8 }), {
    minLength: 2,
    maxLength: 8,
  });
  const events = fc.array(fc.tuple(fc.nat(7), fc.constantFrom('delivered', 'delivered', 'stopped', 'dropped', 'due')), {
    minLength: 30,
    maxLength: 80,
  });
  const property = fc.property(links, fc.integer({ min: 1, max: 5 }), events, (matrix, parallel, sequence) => {
    const earlier = (index, kind) =>
      matrix[index].slice(0, index).flatMap((link, other) => (link === kind ? [`R${other}`] : []));
    const board = boardOf(
      matrix.map((_, index) => ({
        ...OWNER,
        id: `R${index}`,
        waitsOn: earlier(index, 'waitsOn'),
        overlaps: earlier(index, 'overlaps'),
      })),
    );
    const phaseOf = (id) => board.updates.get(id)?.phase;
    for (const [pick, phase] of sequence) {
      for (const row of chooseRows(board, { parallel, halted: false })) {
        const updates = board.updates.get(row.id);
        if (!updates.started)
          expect(row.waitsOn.filter((id) => phaseOf(id) !== 'delivered' && !board.updates.get(id)?.started)).toEqual(
            [],
          );
        Object.assign(updates, { phase: 'working', started: true });
      }
      const working = board.rows.filter(({ id }) => phaseOf(id) === 'working');
      expect(working.length).toBeLessThanOrEqual(parallel);
      expect(working.flatMap((row) => row.overlaps.filter((id) => phaseOf(id) === 'working'))).toEqual([]);

      const updates = board.updates.get(`R${pick % matrix.length}`);
      if (updates.phase === 'working') updates.phase = phase;
      else if (updates.phase === 'stopped' || updates.phase === 'delivered')
        updates.phase = phase === 'dropped' ? phase : 'due';
    }
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});
