// CI kills at random in chaos.test.ts, and upgrades in mid-adaptation and mid-batch in upgrade/from-0.2.0.test.ts.

import { expect, test } from 'vitest';
import { CLASHING_ROWS } from './arena.js';
import { runWave } from './rounds.js';

test('a kill while joining, adapting, bisecting, merging and recording lands each row once', async () => {
  const scenario = { host: 'git', rows: CLASHING_ROWS, together: true } as const;
  const { outcome, failed, diary } = await runWave(scenario, { failing: 'the queue' });
  expect(failed.sort()).toEqual([
    'adapt',
    'bisect',
    'checkTrain',
    'commitRecord',
    'findOpponents',
    'join',
    'merge',
    'push',
  ]);
  expect(outcome, diary).toMatchObject({ notices: [], uncommitted: [], checkoutIsCurrent: true });
  expect(outcome.rows?.map(({ state, runs, notices }) => [state, runs.length, notices])).toEqual(
    [5, 2, 2, 4, 2].map((runs) => ['landed', runs, []]),
  );
  const ids = Object.keys(CLASHING_ROWS);
  for (const subject of [/(?<=^Merge )\w(?=:)/gm, /(?<=^Mark .*)\b[A-Z]\b(?=.* done)/gm])
    expect(outcome.commits.join('\n').match(subject).sort(), outcome.commits.join('; ')).toEqual(ids);
}, 600_000);
