import { expect, test } from 'vitest';
import { checkoutName } from '../../adapters/system/checkout-identity.js';
import { createSandbox, temporalClient, until } from '../support/sandbox.js';

test('the demo mends a real failure, passes both gates, and delivers every row', async () => {
  const box = await createSandbox();
  await box.write(`${box.env.HOME}/.gitconfig`, '');
  const { exitCode, value, stderr } = await box.json('demo', '--yes');
  expect(exitCode, stderr).toBe(0);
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
  const { stdout } = await box.spawn(['spine', 'cart'], { cwd: value.repo });
  expect(stdout).toMatch(/approve on public-api-approval-required[\s\S]*\| W5 \|.*\| approve/);
});

test('after `wave ui`, a demo that stopped at its gates gives the Web UI its question, and obeys its signal', async () => {
  const box = await createSandbox();
  const { exitCode, value } = await box.json('demo');
  expect(exitCode).toBe(3);
  expect((await box.spawn(['status'], { cwd: value.repo })).stdout).toContain('3 ready, checked together');
  expect((await box.spawn(['ui', 'cart'], { cwd: value.repo })).exitCode).toBe(0);

  // The query and the signal that the Web UI sends.
  const client = await temporalClient();
  const row = client.workflow.getHandle(`${checkoutName(value.repo)}/cart/W4`);
  const details = () =>
    client.withDeadline(
      Date.now() + 20_000,
      async () => (await row.query<{ currentDetails: string }>('__temporal_workflow_metadata')).currentDetails,
    );
  const question = await details();
  expect(question).toContain('W4 needs you');
  await row.signal('decide', JSON.parse(/```json\n(.*?)```/s.exec(question)[1].replace('…', 'From the Web UI')));
  await until(async () => (await details()).includes('pr-created'));
});
