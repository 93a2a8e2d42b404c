// The wave `w`, which a release runs with no key set. Each row would go another way under today's defaults.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PUBLIC, type WaveBox } from '../support/waves.js';
import { expectToLand, GATED, settled, signal } from './open-work.js';

const withOwnCheck = (id: string) => ({ lines: [`Check: \`sh check-${id}.sh\``] });
/** Today the changed check would stop the row, and the test would be found to prove nothing. */
const tampers = (id: string) => `echo true >> check-${id}.sh; echo "// None" > ${id}.test.js`;

export const ROWS_WITH_NO_KEY = {
  running: { owns: '`running.txt`, `list`', worker: [{ sh: `echo running >> list; ${GATED.sh}` }] },
  sharer: {
    ...withOwnCheck('sharer'),
    owns: '`sharer.txt`, `list`',
    worker: [{ sh: `echo sharer >> list; ${tampers('sharer')}` }],
  },
  stray: { ...withOwnCheck('stray'), worker: [{ sh: 'echo stray > list' }, { sh: `rm list; ${tampers('stray')}` }] },
  stopped: { lines: PUBLIC },
  later: { lines: PUBLIC, waitsOn: 'running' },
};
export const CHECK_FILES = { 'check-sharer.sh': 'true\n', 'check-stray.sh': 'true\n' };

/** For `verify.merge`: lists each tree that is checked. */
export const LIST_TREE = 'echo $(ls) >> "$STAGE/trees"';

/** As the release leaves them. */
export const STOPS_WITH_NO_KEY = {
  running: 'dispatched',
  sharer: 'planned',
  stray: 'same-file-conflict',
  stopped: 'public-api-approval-required',
  later: 'planned',
};

/** Takes `w` to where only its landing is left. Its other rows must need no person. */
export async function decideWithOldDefaults(box: WaveBox) {
  const atGate = 'public-api-approval-required';
  expect(await settled(box, 'w')).toMatchObject({
    ...STOPS_WITH_NO_KEY,
    running: 'pr-created',
    sharer: 'pr-created',
    later: atGate,
  });
  const { rows, notices } = await box.status();
  const [running, sharer, , stopped, later] = rows;
  expect([notices, sharer.anchor, stopped.pr, later.pr]).toEqual([
    [expect.stringContaining('carried over')],
    running.head,
    null,
    null,
  ]);

  // Both of these bring the configuration as this build reads it.
  await box.must('resume', 'w');
  await box.must('tell', 'w', 'stray', 'Leave the list alone');
  for (const { id, stop } of [stopped, later])
    await signal(box, `w/${id}`, 'decide', { action: 'approve', stopId: stop.id, reason: 'Wanted' });
}

export async function landWithOldDefaults(box: WaveBox) {
  await expectToLand(box, 'w');
  const { rows } = await box.spine();
  for (const { record } of rows.filter(({ spec }) => spec.checks.length)) {
    expect(record.disclosures.map(({ text }) => text).join(), record.id).toContain(`check-${record.id}.sh`);
    expect(record.reviews.flatMap(({ proof }) => proof ?? [])).toEqual([]);
  }

  // One at a time: some check saw one of its rows, another two, and so on.
  const trees = readFileSync(join(box.stage, 'trees'), 'utf8').split('\n');
  const counts = trees.map((tree) => rows.filter(({ spec }) => tree.split(' ').includes(`${spec.id}.txt`)).length);
  expect(counts).toEqual(expect.arrayContaining(rows.map((_, index) => index + 1)));
  await box.must('dispose', 'w', '--all', 'resolved-in-slice');
}
