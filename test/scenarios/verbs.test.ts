import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/sandbox.js';
import { gate, HUMAN, PUBLIC } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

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
  expect(box.calls('red')[1].brief).toMatch(/Read CONTRIBUTING.md.*Your last report.*The whole output is in \S+\.log/s);

  expect((await box.wave('tell', 'red', 'fix', 'it')).stderr).toContain('has no row "fix"');
  expect(await box.must('tell', 'red', 'Write fixed')).toContain('red goes back to its Worker');
  expect(await box.must('approve', 'gate', 'hold')).toMatch(/gate is approved.*\nhold may start/);
  expect(await box.must('park', 'slow')).toContain('slow is parked');
  const { worktree } = (await box.json('take', 'lost')).value;
  await box.write(join(worktree, 'lost.txt'), 'By hand\n');
  await box.must('take', 'lost', '--done');
  await box.settle();
  await box.write(join(worktree, 'lost.txt'), 'Saved late\n');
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
  const [late] = /refs\/wave\/\S+\/lost\/saved\/\w+/.exec(await box.must('close'));
  expect(await box.git('show', `${late}:lost.txt`)).toBe('Saved late');
  expect(await box.must('plan', 'PLAN.md')).toMatch(/F1 +Round \| refunds/);
});
