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

test('nor is it landed where there is no remote, and it holds up no other row', async () => {
  const box = await createWaveBox(ROWS);
  expect(await runWithPlaceholder(box)).toEqual(['pr-created', 'pr-created']);
  const { exitCode, value } = await box.json('land', 'w');
  expect([exitCode, outcomes(value), value.next]).toEqual([3, ['pr-created', 'landed'], []]);
  expect(value.rows[0].landing).toMatchObject({ is: 'barred', why: expect.stringContaining('placeholder') });
  expect(await box.git('log', '--format=%s', 'trunk')).not.toContain('trial');
  await box.must('park', 'w', 'trial');
  expect(outcomes((await box.json('wait')).value)).toEqual(['parked', 'landed']);
});
