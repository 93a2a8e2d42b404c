import { expect, test } from 'vitest';
import { createWaveBox } from './support/box.js';

const UNPRICED = 'set executors.codex.prices to { "my-own":';

test('an agent with no price is refused by every way in, and one that reports no cost pauses the wave', async () => {
  const box = await createWaveBox({ A: { worker: [{ result: { costUsd: null } }] }, B: { worker: [{ exit: 1 }] } });
  const config = JSON.parse(await box.read('wave.config.json'));
  const configure = (more) =>
    box.write(
      'wave.config.json',
      JSON.stringify({
        ...config,
        executors: { ...config.executors, codex: { command: 'true', model: 'my-own' }, ...more },
      }),
    );
  const refuses = async (line, ...more) => {
    const { exitCode, stderr } = await box.wave(...line.split(' '), ...more);
    expect([line, exitCode, stderr]).toEqual([line, 2, expect.stringContaining(UNPRICED)]);
  };

  await configure({ fallbacks: ['codex'] });
  await refuses('start PLAN.md --budget-usd 1 --yes');
  await refuses('autonomous PLAN.md --budget-usd 1 --yes');
  await refuses('start --goal Greet --executor codex --budget-usd 1 --yes');

  await configure({});
  const { exitCode, value } = await box.start('--budget-usd', '1', '--parallel', '1');
  expect([exitCode, value.halted, value.costKnown, box.runs('A'), box.runs('B')]).toEqual([
    3,
    'paused',
    false,
    [1, 0],
    [0, 0],
  ]);
  expect(await box.must('status')).toMatch(/cost unknown.*a run of A\. Have the agent put costUsd.*wave resume w$/s);

  await configure({ reviewer: 'codex' });
  await refuses('resume w');
  await refuses('add --yes', 'Greet the user');
});
