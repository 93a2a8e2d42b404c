import { expect, test } from 'vitest';
import { until } from '../support/sandbox.js';
import { gate } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

const said = (what, more = {}) => ({ what, why: 'because', ...more });
const decides = (...decisions) => ({ result: { decisions } });

function createRoom(roles: Record<string, string[]>, script: object, more = {}) {
  const described = Object.entries(roles).map(([id, dependsOn]) => [id, { description: `Be ${id}.`, dependsOn }]);
  const files = {
    'war-rooms/r/BRIEF.md': 'Build a shop.',
    'war-rooms/r/DNA.md': 'Be brief.',
    'war-rooms/r/room.json': JSON.stringify({ roles: Object.fromEntries(described), ...more }, null, 1),
    'war-rooms/r/lessons/session-1-postmortem.md': 'Last time we forgot taxes.',
  };
  return createWaveBox(script, { files });
}

const titles = (box, role) => box.calls(role, 'specialist').map(({ task }) => task.title);
const logOf = async (box) =>
  (await box.git('show', 'war-room/r:war-rooms/r/DECISIONS.md')).split('\n').filter((line) => line.startsWith('['));

test('no specialist runs on a failed assumption; numbers survive a restart; an unanswered challenge and the cap hold the room', async () => {
  const box = await createRoom(
    { A: [], B: [], C: ['A', 'B'] },
    {
      'WAVE-0': { prover: [{ result: { result: 'FAIL' } }, {}] },
      A: {
        specialist: [
          { ...decides(said('a1'), said('a2')), sh: gate('go') },
          {},
          {},
          { result: { mitigations: [{ decision: 'd2', mitigation: 'Cache it.' }] } },
        ],
      },
      B: { specialist: [decides(said('b1'))] },
      C: { specialist: [decides(said('c1'))] },
      CHAOS: { chaos: [{ rulings: { D002: 'WOUNDED' } }] },
    },
    { maxDecisions: 4 },
  );
  const failed = await box.json('room', 'run', 'r', '--yes');
  expect([failed.exitCode, failed.value.rows.map(({ stop }) => stop.reason)]).toEqual([3, ['assumption-failed']]);
  expect(box.calls('WAVE-0', 'prover')[0].brief).toMatch(/Build a shop[\s\S]*Be brief[\s\S]*forgot taxes/);
  await box.must('answer', 'r', 'WAVE-0', 'Sell online only.');

  await until(() => titles(box, 'A').length && titles(box, 'B').length);
  await box.restartWorker();
  box.open('go');
  const held = await box.json('wait', 'r');
  expect([held.exitCode, held.value.rows.at(-1).stop.reason, titles(box, 'C')]).toEqual([
    3,
    'challenge-unanswered',
    [],
  ]);
  expect((await logOf(box)).map((line) => line.split(' — ', 2).join(' '))).toEqual([
    '[D001] OPERATOR Sell online only.',
    '[D002] A a1',
    '[D003] A a2',
    '[D004] B b1',
  ]);

  await box.must('retry', 'r', 'A', '--reason', 'answer it');
  expect((await box.json('wait', 'r')).value.series.stop).toMatchObject({
    reason: 'decision-cap',
    question: expect.stringContaining('split'),
  });
  expect((await box.json('inbox')).value).toMatchObject([{ command: 'wave answer r room "…"' }]);
  await box.must('cancel', 'r');
  expect(box.calls('BLUEPRINT', 'consolidator')).toEqual([]);
});

test('a pivot reruns exactly the roles that rested on what it cites or CHAOS finds, and what stays killed goes to the operator', async () => {
  const lateKill = Object.entries({ D002: 'KILLED', D003: 'SURVIVE', D004: 'SURVIVE' }).map(([decision, ruling]) => ({
    decision,
    ruling,
    attack: 'No.',
  }));
  const box = await createRoom(
    { A: [], B: [], C: ['A'], D: ['B'] },
    {
      A: { specialist: [decides(said('a')), {}] },
      B: { specialist: [decides(said('b')), decides(said('b again', { replaces: 'D002' }))] },
      C: { specialist: [{ ...decides(said('c', { buildsOn: ['D1'] })), sh: gate('pivoted') }, {}] },
      D: { specialist: [decides(said('d', { buildsOn: ['D002'] })), {}] },
      CHAOS: {
        chaos: [
          {},
          { result: { challenges: lateKill } },
          { rulings: { D005: 'KILLED' } },
          {},
          { rulings: { D004: 'KILLED' } },
          {},
        ],
      },
    },
  );
  box.env.GITHUB_TOKEN = 'dummy-forge-token-0123456789';
  await box.must('room', 'run', 'r', '--yes', '--detach');
  await until(() => titles(box, 'C').length, 120);
  expect((await box.json('room', 'run', 'r', '--detach')).value.name).toBe('r');
  expect((await box.wave('room', 'pivot', 'r', 'D009 is wrong')).exitCode).toBe(2);
  await box.must('room', 'pivot', 'r', 'D001 no longer holds');
  await box.must('room', 'pivot', 'r', `The tills refuse ${box.env.GITHUB_TOKEN}`);
  box.open('pivoted');
  expect((await box.json('wait', 'r')).value.series.stop).toMatchObject({
    reason: 'decision-killed',
    question: expect.stringContaining('[D005] B'),
  });
  await box.must('answer', 'r', 'room', 'Use plan B.');

  await until(() => box.calls('BLUEPRINT', 'consolidator').length, 200);
  const rework = 'Rework after a pivot';
  expect(['A', 'B', 'C', 'D'].map((role) => titles(box, role))).toEqual([
    ['Design', rework],
    ['Design', 'Answer CHAOS'],
    ['Design', rework],
    ['Design', rework],
  ]);
  expect((await logOf(box)).filter((line) => line.includes('VOIDED'))).toEqual([
    '[D001] A — a — because **VOIDED by D007**',
    '[D002] B — b — because **KILLED, REPLACED by D005** **VOIDED by D009**',
    '[D004] D — d — because **VOIDED by D008**',
  ]);
  const weighing = box.calls('CHAOS', 'chaos').filter(({ task }) => task.title === 'Weigh a pivot');
  expect(weighing.map(({ brief }) => brief)).toEqual([expect.stringContaining('The tills refuse [redacted]')]);
  await box.must('cancel', 'r');
});

test('room init makes a room of each size, and a cycle of roles is refused and shown', async () => {
  const box = await createRoom({ A: ['C'], B: ['a'], C: ['B', 'Z'] }, {});
  const refused = await box.wave('room', 'run', 'r', '--yes');
  expect([refused.exitCode, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/room.json:3: .*A → C → B → A[\s\S]*depends on "Z"/),
  ]);
  await box.must('room', 'init', 'big', '--size', 'full');
  expect(Object.keys(JSON.parse(await box.read('war-rooms/big/room.json')).roles)).toHaveLength(11);
  expect((await box.json('room', 'init', 'big')).value.written).toEqual([]);
});
