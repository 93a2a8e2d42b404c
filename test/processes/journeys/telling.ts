import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createWaveBox } from '../../scenarios/support/box.js';
import { REAL_EXECUTORS, startModel } from '../../support/model.js';
import { until } from '../../support/sandbox.js';

/** Each case is an agent's CLI. */
export function testTelling(...cases) {
  test.each(cases)('a running %s hears what it is told in the same conversation, with its edits kept', async (cli) => {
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
  });
}
