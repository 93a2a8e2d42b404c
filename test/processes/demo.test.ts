import { expect, test } from 'vitest';
import { createSandbox } from '../scenarios/support/box.js';

test('the demo mends a real failure, passes both gates, and delivers every row', async () => {
  const box = await createSandbox({ apart: true });
  await box.write(`${box.env.HOME}/.gitconfig`, '');
  const { exitCode, stdout: printed, stderr } = await box.spawn(['demo', '--yes', '--json']);
  expect(exitCode, stderr).toBe(0);
  const value = JSON.parse(printed);
  expect(stderr).toContain('Scripted agents stand in for the model');
  expect(stderr).toContain('get the money right: 5 rows\n');
  expect(stderr).toMatch(/5 ready, checked together.*\nLand the rows/);
  expect(value.rows.map(({ id, iteration, pr }) => [id, iteration, pr !== null])).toEqual([
    ['W1', 1, true],
    ['W2', 2, true],
    ['W3', 1, true],
    ['W4', 1, true],
    ['W5', 1, true],
  ]);
  const { stdout } = await box.run(['spine', 'cart'], { cwd: value.repo });
  expect(stdout).toMatch(/approve on public-api-approval-required[\s\S]*\| W5 \|.*\| approve/);
});
