import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { REAL_EXECUTORS, startModel } from '../support/model.js';
import { until } from '../support/sandbox.js';
import { variants } from '../support/variants.js';
import { createWaveBox, gate, HUMAN, PUBLIC } from '../support/waves.js';

test('a morning with six verbs, and no wave named', async () => {
  const followUps = [{ title: 'Round | refunds', detail: '# They are\nOwns: nothing' }];
  const finding = { severity: 'advisory', file: 'gate.txt', line: 1, text: 'Name it better.' };
  const box = await createWaveBox(
    {
      gate: {
        lines: PUBLIC,
        worker: [{ result: { summary: 'Exported Money.', notes: ['It is small.'], followUps } }],
        reviewer: [{ result: { findings: [finding] } }],
      },
      hold: { lines: HUMAN, waitsOn: 'gate' },
      red: {
        lines: ['Check: `echo "expected 2" && grep -q fixed red.txt`'],
        worker: [{}, {}, { sh: 'echo fixed > red.txt' }],
      },
      lost: { worker: [{ sh: gate('never') }] },
      slow: { worker: [{ sh: gate('never') }] },
    },
    { files: { 'CONTRIBUTING.md': '' }, config: { parallel: 5 } },
  );
  await box.start('--detach');
  await until(
    async () =>
      (await box.status()).rows.filter(({ stop }) => stop).length === 2 &&
      box.calls('lost').length &&
      box.calls('slow').length,
  );

  expect(await box.must('show', 'gate', '--diff')).toMatch(
    /\+gate iteration 1.*needs you.*public API.*Exported Money.*gate\.txt.*1\. gate is there: met.*gate\.txt:1: Name it better.*It is small.*Worktree.*Next: +wave approve w gate\n/s,
  );
  const red = (await box.json('show', 'red')).value;
  expect([red.next[0], red.rounds[1].why[0], await box.read(red.checks[0].log)]).toEqual([
    'wave tell w red "…"',
    expect.stringContaining('expected 2'),
    'expected 2\n',
  ]);
  expect(await box.must('logs', 'red')).toMatch(/── check: echo.*\nexpected 2/);
  expect(box.calls('red')[1].brief).toMatch(/Read CONTRIBUTING.md.*The whole output is in \S+\.log.*Your last report/s);

  expect((await box.wave('tell', 'red', 'fix', 'it')).stderr).toContain('has no row "fix"');
  expect(await box.must('tell', 'red', 'Write fixed')).toContain('red goes back to its Worker');
  expect(await box.must('approve', 'gate', 'hold')).toMatch(/gate is approved.*\nhold may start/);
  expect(await box.must('park', 'slow')).toContain('slow is parked');
  const { worktree } = (await box.json('take', 'lost')).value;
  await box.write(join(worktree, 'lost.txt'), 'By hand\n');
  await box.must('take', 'lost', '--done');
  await box.settle();
  expect(box.calls('hold')[0].brief).toContain('gate (Task gate): Exported Money.');
  expect(await box.read((await box.row('lost')).pr)).toContain('took this row over');
  await box.must('land');
  expect([await box.read('lost.txt'), await box.read('red.txt'), box.runs('lost')]).toEqual([
    'By hand\n',
    'fixed\n',
    [1, 1],
  ]);

  expect(await box.must('dispose', 'gate.f1', 'filed')).toContain('filed:F1');
  expect((await box.wave('dispose', 'gate.f1', 'filed')).stderr).toContain('filed already');
  await box.must('close');
  await box.configure({ integrate: true });
  expect(await box.must('plan', 'PLAN.md')).toMatch(/F1 +Round \| refunds/);
});

test.each(variants(1, ['claude', 'codex']))(
  'a running %s hears what it is told in the same conversation, with its edits kept',
  async (cli) => {
    const box = await createWaveBox({ A: {} });
    const model = await startModel(({ prompt, outputs }) => {
      if (prompt.includes('Use cents'))
        return {
          result: {
            outcome: 'done',
            title: null,
            summary: 'Done.',
            notes: [],
            followUps: [],
            judgmentCalls: [],
            reviewerFocusItems: [],
            questions: [],
          },
        };
      return { run: outputs.length ? `sleep 1; touch ${box.stage}/busy; sleep 999` : 'echo first step | tee A.txt' };
    });
    onTestFinished(model.stop);
    Object.assign(box.env, model.environment(box.env.HOME));
    const executors = { ...REAL_EXECUTORS, default: cli, reviewer: 'custom' };
    await box.configure({ executors, sandbox: { enabled: true, write: [box.stage] } });
    await box.start('--detach');
    await until(() => existsSync(join(box.stage, 'busy')), 120);
    expect(await box.must('tell', 'A', 'Use cents')).toContain('A is interrupted');
    await box.settle();
    const row = await box.row('A');
    expect([row.state, row.iteration, row.runs.map(({ end }) => end)]).toEqual([
      'pr-created',
      1,
      ['interrupted', 'result', 'result'],
    ]);
    expect([model.turns.at(-1).outputs[0], await box.git('show', `${row.head}:A.txt`)]).toEqual([
      expect.stringContaining('first step'),
      'first step',
    ]);
  },
);
