import { expect, test } from 'vitest';
import { changeBetween, onlyGrows } from '../../../../domain/wave/landing/messages.js';

const [A, B] = ['A', 'B'].map((row) => ({ row, head: row, wanted: false, locked: false }));
const snapshot = (entries, terms = {}) => ({ entries, terms: { quiet: false, ...terms } });

test.each([
  ['a new entry', snapshot([A, B]), true],
  ['a new entry that is to land', snapshot([A, { ...B, wanted: true }]), true],
  ['an entry that a person has since asked to land', snapshot([{ ...A, wanted: true }, B]), false],
  ['a new entry that is locked', snapshot([A, { ...B, locked: true }]), false],
  ['an entry that has changed', snapshot([{ ...A, head: 'later' }, B]), false],
  ['an entry that has left', snapshot([B]), false],
  ['other terms', snapshot([A, B], { quiet: true }), false],
])('whether the queue can hear of it later: %s', (_, now, canWait) => {
  expect(onlyGrows(snapshot([A]), changeBetween(snapshot([A]), now))).toBe(canWait);
});

test('a first snapshot can wait, unless an entry is locked', () => {
  const canWait = (entry) => onlyGrows(null, changeBetween(null, snapshot([entry])));
  expect([canWait(A), canWait({ ...A, locked: true })]).toEqual([true, false]);
});
