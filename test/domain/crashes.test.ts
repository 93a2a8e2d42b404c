import { expect, test } from 'vitest';
import { type Crash, crashNotice, nextCrash } from '../../domain/views/crashes.js';

/** The crashes of a process that lives for each of these many seconds in turn. */
function crashesAfter(lives: number[]) {
  const crashes: Crash[] = [];
  for (const seconds of lives) {
    const last = crashes.at(-1);
    crashes.push(nextCrash(last, { process: 'worker', log: 'a.log', diedAt: (last?.restartAt ?? 0) + seconds * 1000 }));
  }
  return crashes;
}
const pauses = (crashes: Crash[]) => crashes.map(({ diedAt, restartAt }) => (restartAt - diedAt) / 1000);

test('a crash loop is restarted ever more slowly, up to five minutes, and told twice', () => {
  const crashes = crashesAfter(Array(12).fill(2));
  expect(pauses(crashes)).toEqual([0, 0, 0, 5, 10, 20, 40, 80, 160, 300, 300, 300]);
  expect(crashes.flatMap((crash) => crashNotice(crash, '/shop')?.text ?? [])).toEqual([
    expect.stringMatching(/\/shop: the Temporal worker died/),
    expect.stringMatching(/keeps dying.*a\.log$/),
  ]);
  expect(pauses(crashesAfter(Array(2000).fill(2))).at(-1)).toBe(300);
});

test('ten minutes of life end a loop', () => {
  expect(pauses(crashesAfter([2, 2, 2, 2, 599, 600, 2]))).toEqual([0, 0, 0, 5, 10, 0, 0]);
});
