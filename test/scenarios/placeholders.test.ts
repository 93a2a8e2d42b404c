import { expect, test } from 'vitest';
import { createWaveBox } from './support/box.js';

const ROWS = { trial: { worker: [{ result: { outcome: 'blocked' } }] }, real: {} };
const outcomes = ({ rows }) => rows.map(({ state, stop }) => stop?.reason ?? state);

async function runWithPlaceholder(box) {
  await box.start();
  await box.must('retry', 'w', 'trial', '--executor', 'local');
  return outcomes((await box.json('wait')).value);
}

test('a row that the local executor wrote is not pushed', async () => {
  const box = await createWaveBox(ROWS, { config: { host: { kind: 'git' } } });
  await box.git('clone', '--bare', '.', '../origin');
  await box.git('remote', 'add', 'origin', '../origin');
  expect(await runWithPlaceholder(box)).toEqual(['placeholder', 'pr-created']);
  expect(await box.git('-C', '../origin', 'branch')).not.toContain('trial');
});
