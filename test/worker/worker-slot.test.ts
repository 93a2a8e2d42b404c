import { writeFileSync } from 'node:fs';
import { expect, inject, test } from 'vitest';
import { isWanted, markUnwanted, markWanted, wantedFile } from '../../worker/home/worker-slot.js';
import { makeScratch } from '../support/scratch.js';

const wantedTurns = (slot) => [1, 2, 3].filter((turn) => isWanted(slot, turn));

test('a Temporal worker that crashed is still wanted after the next has started, and one that was stopped is not', () => {
  const slot = makeScratch(inject('scratch'));
  markWanted(slot, 1);
  markWanted(slot, 2);
  expect(wantedTurns(slot)).toEqual([1, 2, 3]);
  markUnwanted(slot);
  expect(wantedTurns(slot)).toEqual([]);
  markWanted(slot, 3);
  expect(wantedTurns(slot)).toEqual([3]);
});

test('turns that begin anew after a damaged record was deleted are wanted, and so is any under an empty file', () => {
  const slot = makeScratch(inject('scratch'));
  markWanted(slot, 7);
  markWanted(slot, 1);
  expect(wantedTurns(slot)).toEqual([1, 2, 3]);
  writeFileSync(wantedFile(slot), '');
  expect(wantedTurns(slot)).toEqual([1, 2, 3]);
});
