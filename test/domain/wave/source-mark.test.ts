import { expect, test } from 'vitest';
import { plannedRow } from '../../../domain/row/record.js';
import { markKey } from '../../../domain/wave/source-mark.js';

test('a stopped row of a task file is marked again when it is abandoned, and one of a plan is not', () => {
  const stop = { kind: 'recoverable-stop', reason: 'worker-question', question: 'Why?', options: ['answer'] };
  const stopped = { ...plannedRow('A'), phase: { is: 'stopped', stop } };
  const abandoned = { ...stopped, phase: { is: 'ending', ending: { as: 'abandoned', from: 'dispatched', stop } } };
  const isMarkedAgain = (format) => {
    const wave = { name: 'w', source: { kind: 'plan', path: 'TODO.md', format } };
    return markKey(wave, stopped) !== markKey(wave, abandoned);
  };
  expect([isMarkedAgain('checklist'), isMarkedAgain(undefined)]).toEqual([true, false]);
});
