import { expect, test } from 'vitest';
import { UNCONTAINED, until } from '../support/sandbox.js';
import { gate } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

const ASK = 'wave coord post --kind clarification-request --id brand --summary "Which colour?"';

const states = ({ rows }) => Object.fromEntries(rows.map(({ id, state }) => [id, state]));
const run = (box, ...flags) => box.json('autonomous', 'PLAN.md', '--name', 'c', '--yes', ...flags);

test('six rows, three deep, over two repositories, land with one question on the way', async () => {
  const rows = {};
  for (const depth of [1, 2, 3]) {
    const waitsOn = depth === 1 ? '-' : `A${depth - 1}, X${depth - 1}`;
    rows[`A${depth}`] = { waitsOn, lines: [`Specs: spec-${depth}.md`] };
    // The same path as A's, in another repository, is no conflict.
    rows[`X${depth}`] = { waitsOn, owns: `A${depth}.txt`, lines: ['Repo: ../api'] };
  }
  const questions = [{ question: 'Tabs or spaces?', options: ['tabs'] }];
  // Every later row waits on A2, so none joins its wave while it asks.
  rows.A2.worker = [{ edit: false, result: { outcome: 'needs-context', questions } }, {}];
  const box = await createWaveBox(rows, { config: { handoff: { arch_files: ['ARCH.md'] } } });
  const api = (...args) => box.git('-C', '../api', ...args);
  await box.git('init', '--initial-branch=develop', '../api');
  await box.write(
    '../api/wave.config.json',
    JSON.stringify({ ...UNCONTAINED, verify: { profiles: [{ commands: ['test ! -e PLAN.md'] }] } }),
  );
  await api('add', '--all');
  await api('commit', '-m', 'Start');

  const asked = await run(box);
  expect([asked.exitCode, asked.value.next], asked.stderr).toEqual([3, ['wave tell c.2 A2 "…"']]);
  await box.must('answer', 'c', 'A2', 'Spaces, always.');
  const { exitCode, value } = await box.json('wait', 'c');
  expect([exitCode, value.series.waves, new Set(Object.values(states(value)))]).toEqual([
    0,
    ['c.1', 'c.2', 'c.3'],
    new Set(['landed']),
  ]);

  const plan = await box.git('show', 'trunk:PLAN.md');
  expect([plan.match(/\| DONE /g)?.length, plan]).toEqual([6, expect.stringContaining('Spaces, always.')]);
  expect([await box.git('status', '--porcelain'), await api('status', '--porcelain')]).toEqual(['', '']);
  expect(await api('show', 'develop:A3.txt')).toBe('X3 iteration 1');
  expect(await box.git('log', '--format=%s', 'factory-artifacts')).toMatch(
    /^HANDOFF wave-3 .*\n.*-2 .*\n.*-1 [\dTZ:.-]+$/,
  );
  expect(await box.git('show', 'factory-artifacts:HANDOFF.md')).toContain('epic_status: complete');
  expect(box.calls('A3')[0].brief).toMatch(/as of commit \w{40}\n\n```\n- spec-3.md\n- ARCH.md\n/);

  // Each run of the workflow holds one wave, so its history does not grow with their number.
  const { events } = await (await box.handle('c')).fetchHistory();
  expect(events?.[0].workflowExecutionStartedEventAttributes?.continuedExecutionRunId).toBeTruthy();
  expect(events?.filter((event) => event.childWorkflowExecutionStartedEventAttributes)).toEqual([]);
});

test('one budget spans the waves, a row for a person comes last, and cancel ends the campaign', async () => {
  const paid = [{ result: { costUsd: 1 } }];
  const box = await createWaveBox({
    A: { reviewer: paid },
    P: { lines: ['Worker: HITL-required'] },
    // A war room's own questions go by this name. A campaign's row may have it.
    room: { waitsOn: 'A', worker: [{ sh: gate('never') }] },
  });
  const spent = await run(box, '--budget-usd', '1');
  expect([spent.exitCode, spent.value.halted, states(spent.value)]).toEqual([3, 'budget', { A: 'landed' }]);
  await box.must('resume', 'c', '--budget-usd', '5');
  await until(() => box.calls('room').length);
  await box.must('disclose', 'c', 'room', 'No docs yet');
  expect(await box.must('spine', 'c')).toMatch(/^# .*c\.1[\s\S]*^# .*c\.2[\s\S]*No docs yet/m);
  expect((await box.status('c.2')).budgetUsd).toBe(4);
  await box.must('cancel', 'c');
  const { value } = await box.json('status', 'c');
  expect([value.series.ended, states(value)]).toEqual(['It was cancelled.', { A: 'landed', room: 'parked' }]);
});

test("an earlier wave's open question holds the campaign's end, and not its next wave", async () => {
  const box = await createWaveBox({ A: { worker: [{ sh: ASK }] }, B: { waitsOn: 'A' } });
  const asked = await run(box);
  expect([asked.exitCode, states(asked.value), asked.value.series.ended], asked.stderr).toEqual([
    3,
    { A: 'landed', B: 'landed' },
    null,
  ]);
  expect(asked.value.next).toEqual(['wave feedback respond c.1 --id brand --response "…"']);
  expect((await box.json('inbox')).value).toMatchObject([{ wave: 'c.1', row: 'A', title: 'Task A' }]);
  const closing = await box.wave('close', 'c.1');
  expect([closing.exitCode, closing.stderr]).toEqual([2, expect.stringContaining(asked.value.next[0])]);

  await box.must('feedback', 'respond', 'c', '--id', 'brand', '--response', 'Teal');
  const { exitCode, value } = await box.json('wait', 'c');
  expect([exitCode, value.series.ended, value.questions]).toEqual([0, 'Its source is finished.', []]);
  expect((await box.json('status', 'c', '--watch')).value).toEqual(value);
});

test('a campaign says so when a terminated wave took its question with it, and its other waves still close', async () => {
  const box = await createWaveBox({ A: { worker: [{ sh: ASK }] }, B: { waitsOn: 'A', worker: [{ sh: gate('go') }] } });
  expect(await box.must('autonomous', 'PLAN.md', '--name', 'c', '--yes', '--detach')).toMatch(/Next: +wave wait c$/);
  await until(() => box.calls('B').length);
  await box.must('disclose', 'c', 'B', 'No docs yet');
  await (await box.handle('c.1')).terminate();
  box.open('go');

  const { exitCode, value } = await box.json('wait', 'c');
  expect([exitCode, value.questions, value.next]).toEqual([1, [], []]);
  expect(value.fault).toMatch(/c\.1 was terminated with a question open.*wave cancel c$/);
  await box.must('cancel', 'c');
  await box.must('dispose', 'c', '--all', 'resolved-in-slice');
  expect(await box.must('close', 'c')).toContain('Wave c.2 is closed');
});

test("a terminated campaign's wave is shown at work, and lands", async () => {
  const box = await createWaveBox({ A: { worker: [{ sh: gate('go') }] }, B: { waitsOn: 'A' } });
  await run(box, '--detach');
  await until(() => box.calls('A').length);
  await (await box.handle('c')).terminate();
  expect(await box.must('status', 'c')).toMatch(/Task A +working[\s\S]*starts no further wave/);
  box.open('go');
  await box.must('wait', 'c.1');
  const { exitCode, value } = await box.json('wait', 'c');
  expect([exitCode, states(value)]).toEqual([1, { A: 'landed' }]);
});

test('in one wave, a row in another repository waits for its blocker to land', async () => {
  const box = await createWaveBox({ A: {}, X: { waitsOn: 'A', lines: ['Repo: ../api/'] }, C: { waitsOn: 'X' } });
  const missing = await box.wave('plan', 'PLAN.md');
  expect([missing.exitCode, missing.stderr]).toEqual([
    2,
    expect.stringMatching(/PLAN.md:\d+: row X names the repository "..\/api\/".*no such folder/),
  ]);
  await box.git('clone', '--quiet', '--origin=upstream', '.', '../api');
  expect((await box.start()).value.rows[1].hold).toMatchObject({ on: 'rows', why: 'for A to land' });
  // Each yes is for the one row that has been reviewed by then.
  for (const left of [['X', 'C'], ['C'], []]) expect((await box.json('land', 'w')).value.passedOver).toEqual(left);
  expect(await box.contains((await box.row('C')).anchor, (await box.row('A')).head)).toBe(true);
  await box.must('close', 'w');
  expect(await box.git('-C', '../api', 'for-each-ref', 'refs/wave', 'refs/heads/wave')).toBe('');
});
