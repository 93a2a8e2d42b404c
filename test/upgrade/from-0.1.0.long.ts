import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isWhole } from '../../history/journals/journal.js';
import { createWaveBox } from '../scenarios/support/box.js';
import { releasedBuild } from '../support/released.js';
import { temporalClient } from '../support/sandbox.js';
import { HUMAN, kill, statesOf, type WaveBox } from '../support/waves.js';
import {
  CHECK_FILES,
  decideWithOldDefaults,
  LIST_TREE,
  landWithOldDefaults,
  ROWS_WITH_NO_KEY,
  STOPS_WITH_NO_KEY,
} from './no-keys.js';
import {
  ASKS,
  archiveAndTrace,
  begin,
  eventually,
  expectRecordsToOpen,
  expectRuns,
  expectToLand,
  GATED,
  gate,
  planFiles,
  settled,
  signal,
} from './open-work.js';

const PLANS = {
  w: { ...ROWS_WITH_NO_KEY, held: { lines: HUMAN }, asking: { worker: [ASKS, {}] } },
  paused: { first: { worker: [GATED] }, second: { waitsOn: 'first' } },
  landing: { lands: {} },
  campaign: { one: { reviewer: [GATED] }, two: { waitsOn: 'one' } },
  draft: { drafted: {} },
  closed: { done: {} },
};
/** The agents of the wave file `file` and of the war room `r`. */
const PARTS = {
  A1: { worker: [GATED] },
  A2: {},
  PM: { specialist: [{ result: { decisions: [{ what: 'Cents', why: 'Exact' }] } }, GATED, {}] },
  CHAOS: { chaos: [{ sh: gate('pivoted') }] },
};

const agent = (id) => `## Agent ${id}: Part\n\n### Prompt\n\n~~~\nDo it.\n\nFile ownership:\n- ${id}.txt\n~~~\n`;
const FILES = {
  ...planFiles(PLANS),
  ...CHECK_FILES,
  'docs/plans/waves/wave-0.md': `# Wave 0\n\n${agent('A1')}\n${agent('A2')}`,
  'war-rooms/r/BRIEF.md': 'Build a shop.',
  'war-rooms/r/DNA.md': 'Be brief.',
  'war-rooms/r/room.json': '{ "roles": { "PM": { "description": "Design it." } } }',
};
const HOLD_LANDING = `if [ -e "$STAGE/landing" ]; then touch "$STAGE/checking"; ${GATED.sh}; fi`;
const TICKET = ['--id', 'd', '--owner-lane', 'api', '--requester-lane', 'main', '--summary', 'Orders', '--required'];

async function leaveWorkOpen(box: WaveBox) {
  box.open('landing');
  await begin(box, 'start', 'landing', '--yes', '--land', '--detach');
  await box.must('room', 'run', 'r', '--yes', '--detach');
  await box.must('dep', 'post', ...TICKET);
  await box.must('start', 'docs/plans/waves/wave-0.md', '--name', 'file', '--yes', '--detach');
  for (const name of ['w', 'paused']) await begin(box, 'start', name, '--yes', '--detach');
  await begin(box, 'autonomous', 'campaign', '--yes', '--detach');
  await begin(box, 'create', 'draft');

  // The room is in the rework that a pivot has asked for, which is the deepest that it nests.
  await eventually(() => box.calls('CHAOS', 'chaos').length);
  await signal(box, 'r', 'pivot', { text: 'No cents, so D001 goes.' });
  box.open('pivoted');
  const agents = [['running'], ['first'], ['one', 'reviewer'], ['A1']];
  await eventually(() => agents.every(([row, role]) => box.calls(row, role).length));
  await eventually(() => box.calls('PM', 'specialist').length === 2 && existsSync(join(box.stage, 'checking')));
  await eventually(async () => (await box.status()).rows.filter(({ stop }) => stop).length === 3);
  await box.must('pause', 'paused');

  await kill(await box.workerPid());
  await signal(box, 'w/asking', 'decide', { action: 'answer', stopId: 'asking.1', text: 'Up' });
}

/** Kills the upgrade once it has reached a series, a wave and a row. Then the server erases the old runs. */
async function upgradeThroughKills(box: WaveBox) {
  const runOf = async (path) => (await box.handle(path)).describe();
  const paths = ['r', 'w', 'w/running', 'w/asking'];
  const first = await Promise.all(paths.map(runOf));
  for (const [index, path] of paths.slice(0, 3).entries()) {
    const starting = box.wave('up');
    await vi.waitUntil(async () => (await runOf(path)).runId !== first[index].runId, {
      timeout: 120_000,
      interval: 150,
    });
    await kill(await eventually(box.workerPid));
    await starting;
  }
  await box.must('up');
  for (const path of paths)
    await eventually(async () => isWhole((await (await box.handle(path)).fetchHistory()).events));
  const { workflowService } = await temporalClient();
  for (const { workflowId, runId } of first)
    await workflowService.deleteWorkflowExecution({ namespace: 'default', workflowExecution: { workflowId, runId } });
}

async function finishWork(box: WaveBox) {
  box.open('go');
  await decideWithOldDefaults(box);
  expect(await settled(box, 'w')).toMatchObject({ held: 'planned', asking: 'pr-created' });
  expect(await settled(box, 'paused')).toEqual({ first: 'report-in', second: 'planned' });
  expect(await settled(box, 'landing')).toEqual({ lands: 'landed' });
  expect(statesOf((await box.json('wait', 'campaign')).value)).toEqual({ one: 'landed', two: 'landed' });
  expect(await settled(box, 'file')).toEqual({ A1: 'approved', A2: 'approved', PR: 'closure-blocked' });

  await signal(box, 'w/held', 'decide', { action: 'release' });
  await signal(box, 'paused', 'control', { action: 'resume' });
  await box.must('dep', 'resolve', '--id', 'd');
  await box.must('start', 'draft', '--yes');
  await box.must('wait', 'r');
  await box.must('land', 'r');
  await eventually(async () => (await box.row('PR', 'file')).pr);
  for (const name of ['paused', 'file', 'draft']) await expectToLand(box, name);
  await landWithOldDefaults(box);
}

test('what 0.1.0 left open finishes as it would have, through an upgrade that is killed at each stage', async () => {
  const config = { parallel: 8, verify: { merge: [LIST_TREE, HOLD_LANDING] } };
  const box = await createWaveBox(Object.assign({}, PARTS, ...Object.values(PLANS)), {
    files: FILES,
    config,
    apart: true,
  });
  box.env.STAGE = box.stage;
  box.install(await releasedBuild('0.1.0'));
  const trace = await archiveAndTrace(box);
  await leaveWorkOpen(box);

  box.install();
  expect([statesOf((await box.json('status', 'w')).value), await box.workerPid()]).toEqual([
    { ...STOPS_WITH_NO_KEY, held: 'planned', asking: 'worker-question' },
    null,
  ]);
  await upgradeThroughKills(box);
  await finishWork(box);

  const ids = [...Object.values(PLANS).flatMap(Object.keys), 'A1', 'A2'];
  expectRuns(box, ids, { asking: [2, 1], stray: [2, 1] });
  expect(ids.filter((id) => !existsSync(join(box.root, `${id}.txt`)))).toEqual([]);
  const ofRoom = (await box.json('list')).value.filter(({ name }) => name.startsWith('r.'));
  expect(ofRoom.map(({ title }) => title)).toEqual([
    ...['Prove it', 'Specialists, layer 1', 'CHAOS', 'Rework after D002', 'CHAOS'],
    ...['Blueprint', 'CHAOS on the blueprint', 'TLDR and plan', 'Post-mortem', 'Delivery'],
  ]);
  expect(box.calls('PM', 'specialist')).toHaveLength(2);
  await expectRecordsToOpen(box, trace);
}, 600_000);
