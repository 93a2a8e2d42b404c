import { expect, test } from 'vitest';
import { startGitHub } from '../support/hosted/github.js';
import { until } from '../support/sandbox.js';
import { gate, planOf } from '../support/waves.js';
import { createForgeBox, createWaveBox } from './support/box.js';

const ASKS = [
  { edit: false, result: { outcome: 'needs-context', questions: [{ question: 'Red?', options: [] }] } },
  {},
];
const states = ({ rows }) => Object.fromEntries(rows.map(({ id, state }) => [id, state]));

test('sentences start a wave, more tasks of any kind join it, and a repeat adds nothing', async () => {
  const sentences = ['Fix the footer; $(touch pwned)', 'Mend the typo in PLAN.md'];
  const box = await createWaveBox({ T1: { worker: [{ sh: gate('go') }] } });
  await box.write('PLAN.md', planOf({ A: {}, B: { waitsOn: 'A' } }));
  await box.commit();
  await box.must('start', ...sentences, '--name', 'w', '--yes', '--detach');
  await until(() => box.calls('T1').length);

  const unasked = await box.wave('add', 'Add a changelog');
  expect([unasked.exitCode, unasked.stderr]).toEqual([2, expect.stringMatching(/T3 +Add a changelog.*--yes/s)]);
  const add = async (...words) => (await box.json('add', ...words, '--yes')).value.rows.map(({ id }) => id);
  expect(await add('Add a changelog', '--after', 't1')).toEqual(['T3']);
  expect(await add('w', 'Add a changelog', sentences[0])).toEqual([]);
  expect(await add('PLAN.md', '--limit', '1')).toEqual(['A']);
  expect(await add('PLAN.md')).toEqual(['B']);
  expect(await add('PLAN.md')).toEqual([]);
  expect((await box.row('T3')).hold).toMatchObject({ ids: ['T1'] });
  box.open('go');
  await box.must('wait');
  expect(await box.contains((await box.row('B')).anchor, (await box.row('A')).head)).toBe(true);
  expect(box.calls('T1')[0].task.criteria).toEqual([sentences[0]]);

  // The same command finds its wave, and pays for nothing again.
  expect((await box.json('start', ...sentences, '--yes')).value.name).toBe('w');
  await box.must('land');
  await box.write('later.txt', 'From a teammate\n');
  await box.commit();
  expect(await add('Write the release notes')).toEqual(['T4']);
  expect(states((await box.json('wait')).value)).toMatchObject({ T3: 'landed', B: 'landed', T4: 'pr-created' });
  expect((await box.row('T4')).anchor).toBe(await box.git('rev-parse', 'trunk'));
  expect((await box.read('PLAN.md')).match(/\| DONE /g)).toHaveLength(2);
  await box.must('land');
  await box.must('close');
  expect(Object.keys(states((await box.json('status', 'w')).value))).toEqual(['T1', 'T2', 'T3', 'A', 'B', 'T4']);
  expect(['T1', 'T2', 'T3', 'A', 'B', 'T4'].map(box.runs)).toEqual(Array(6).fill([1, 1]));
});

test('in a campaign, a row whose blockers have landed does not wait behind an unrelated stop', async () => {
  const box = await createWaveBox({
    A: {},
    Q: { worker: ASKS },
    B: { waitsOn: 'A' },
    C: { waitsOn: 'B' },
    R: { waitsOn: 'Q' },
  });
  const asked = await box.json('autonomous', 'PLAN.md', '--name', 'c', '--yes');
  expect([asked.exitCode, states(asked.value), asked.value.series.upcoming]).toEqual([
    3,
    { A: 'landed', Q: expect.not.stringMatching('landed'), B: 'landed', C: 'landed' },
    expect.arrayContaining(['R']),
  ]);
  await box.must('tell', 'c', 'Q', 'Yes, red.');
  const { value } = await box.json('wait', 'c');
  expect([value.series.waves, value.series.ended, states(value).R]).toEqual([
    ['c.1', 'c.2'],
    'Its source is finished.',
    'landed',
  ]);
  expect(['B', 'C', 'R'].map(box.runs)).toEqual(Array(3).fill([1, 1]));
});

test("a sentence that is named like a row of the campaign's plan does not take its place", async () => {
  const box = await createWaveBox({ T1: { worker: ASKS }, T2: { waitsOn: 'T1' } });
  await box.wave('autonomous', 'PLAN.md', '--name', 'c', '--yes');
  expect((await box.json('add', 'Mend the typo', '--yes')).value.rows).toMatchObject([{ id: 'T2' }]);
  await box.wave('wait', 'c');
  await box.must('tell', 'c', 'T1', 'Yes, red.');
  await until(async () => (await box.json('wait', 'c')).value.series.ended);
  expect(box.calls('T2').map(({ task }) => task.criteria)).toEqual([['Mend the typo'], ['T2 is there']]);
});

test("with no task named, it adds the issues that have the wave's own label, and none to a watch", async () => {
  const forge = await startGitHub();
  const config = { store: { kind: 'github' }, host: { ci: 'none', pollSeconds: 1 } };
  const box = await createForgeBox(forge, {}, config);
  const file = async (label) => {
    const id = await forge.addIssue({ title: 'A task', body: 'Please add it.' });
    await forge.label(id, 'colleague', label);
    return id;
  };
  await file('bug');
  await box.must('start', '--label', 'bug', '--name', 'w', '--yes');
  const [labelled, later] = [await file('ready-for-agent'), await file('bug')];
  expect((await box.json('add', '--yes')).value.rows).toMatchObject([{ id: later }]);

  await box.must('watch', '--budget-usd-per-day', '5', '--yes', '--detach');
  await until(() => box.calls(labelled).length);
  expect((await box.wave('add', 'watch', '--yes')).stderr).toContain('Say what to add');

  // Nor does a watch take up an agent whose cost it could not count.
  await box.configure({
    ...config,
    executors: { fallbacks: ['codex'], codex: { models: { light: 'default', standard: 'default', heavy: 'default' } } },
  });
  expect((await box.wave('resume', 'watch')).stderr).toContain('executors.codex.prices');
});
