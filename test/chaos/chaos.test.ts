import { expect, test } from 'vitest';
import { planOf } from '../support/waves.js';
import { ROWS } from './arena.js';
import { TARGETS } from './killer.js';
import { runWave } from './rounds.js';

const landed = (iteration: number, keys: string[], decisions: string[] = []) => ({
  ...{ state: 'landed', iteration, decisions, disclosures: [], notices: [], saved: null },
  runs: keys.map((key) => `${key} result $1`),
});
const RUNS = {
  A: ['1-worker-1', '2-worker-1', '3-reviewer-1'],
  B: ['1-worker-1', '2-reviewer-1', '3-worker-2', '4-reviewer-2'],
  C: ['1-worker-1', '2-reviewer-1'],
  D: ['1-worker-1', '2-reviewer-1'],
};
const IDS = Object.keys(ROWS);

/** Written out, which spares a second wave. `npm run chaos` runs one to compare with. */
const UNDISTURBED = {
  status: 'closed',
  notices: [],
  rows: [
    landed(1, RUNS.A, ['answer worker-question']),
    landed(2, RUNS.B),
    landed(1, RUNS.C),
    landed(1, RUNS.D, ['approve public-api-approval-required']),
  ],
  agentRuns: IDS.flatMap((id) => RUNS[id].map((key) => `${id}/${key}`)),
  commits: [
    ...['Add the project', 'Configure Wave', `B: ${ROWS.B.title}`],
    ...IDS.flatMap((id) => [`${id}: ${ROWS[id].title}`, `Merge ${id}: ${ROWS[id].title}`, `Mark ${id} done`]),
  ].sort(),
  files: [...IDS.map((id) => `${id}.txt`), 'PLAN.md', 'wave.config.json'],
  plan: planOf(ROWS)
    .replaceAll('not started | |', 'DONE DATE | COMMIT |')
    .replaceAll('[ ]', '[x]')
    .replace('A is there\n', '$&\n> **Question:** Up or down? (up / down)\n>\n> **Answer (DATE):** Up, always\n'),
  prFiles: IDS.map((id) => `${id}.md`),
  forge: null,
  uncommitted: [],
  refs: ['refs/heads/trunk'],
  refsAtHost: ['refs/heads/trunk'],
  checkoutIsCurrent: true,
};

test('a wave ends as an undisturbed one does, after a kill of each kind and a lost result of each activity', async () => {
  const random = { seed: 'short', kills: TARGETS.length, length: 90 };
  const wave = await runWave({ host: 'local', rows: ROWS }, { failing: 'each type', random });
  expect(wave.outcome, wave.diary).toEqual(UNDISTURBED);
  expect(wave.kills.sort()).toEqual([...TARGETS].sort());
  expect(wave.failed).toEqual(expect.arrayContaining(['runWorker', 'openPullRequest', 'merge', 'archive']));
});
