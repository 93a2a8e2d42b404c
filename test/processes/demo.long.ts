// CI has the Web UI in browser/wave.test.ts, and war rooms in scenarios/room.test.ts.

import { expect, test } from 'vitest';
import { checkoutName } from '../../adapters/system/checkout-identity.js';
import { readSeries } from '../../history/journals/series.js';
import { createSandbox } from '../scenarios/support/box.js';
import { temporalClient, until } from '../support/sandbox.js';

test('after `wave ui`, a demo that stopped at its gates gives the Web UI its question, and obeys its signal', async () => {
  const box = await createSandbox({ apart: true });
  const { exitCode, value } = await box.json('demo');
  expect(exitCode).toBe(3);
  expect((await box.run(['status'], { cwd: value.repo })).stdout).toContain('3 ready, checked together');
  expect((await box.run(['ui', 'cart'], { cwd: value.repo })).exitCode).toBe(0);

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

test("the demo's room delivers its documents, with figures from history, and a plan that runs", async () => {
  const box = await createSandbox({ apart: true });
  const { exitCode, value, stderr } = await box.json('demo', '--room');
  expect(exitCode, stderr).toBe(0);
  const read = (path) => box.git('-C', value.repo, 'show', `${value.branch}:war-rooms/coupons/${path}`);
  expect(
    (await read('DECISIONS.md'))
      .split('\n\n')
      .slice(1)
      .map((line) => line.replace(/ — .* — [^*]*/, ' ').trim()),
  ).toEqual([
    '[D001] PM',
    '[D002] PM **VOIDED by D007**',
    '[D003] ARCH **KILLED, REPLACED by D004**',
    '[D004] ARCH',
    '[D005] DEV',
    '[D006] QA',
    '[D007] DEV **PIVOT**, voids D002',
    '[D008] PM',
  ]);
  expect(await read('agents/chaos/challenges.md')).toMatch(
    /\[C-001\] CHALLENGE to D001 — .* — SURVIVE[\s\S]*D002 — .* — WOUNDED\n\n- Mitigation/,
  );
  expect(await read('artifacts/coupons-BLUEPRINT.md')).toContain('## First step');
  expect(await read('TLDR.md')).toContain('cents');
  const figures = Object.fromEntries(
    [...(await read('lessons/session-1-postmortem.md')).matchAll(/^\| (.+) \| (.+) \|$/gm)].map((cells) =>
      cells.slice(1),
    ),
  );
  const runs = value.rows.flatMap((row) => row.runs);
  const series = await readSeries(await temporalClient(), checkoutName(value.repo), 'coupons');
  const lastEnd = Math.max(...runs.map(({ endedAt }) => endedAt));
  expect(figures).toMatchObject({
    Duration: `${Math.round((lastEnd - Number(series?.state.startedAt)) / 1000)} s`,
    Cost: `$${value.costUsd.toFixed(2)}`,
    'Agent runs': String(runs.length),
    Waves: String(value.series.waves.length - 1),
    Survived: '5',
    Wounded: '1',
    Killed: '1',
    'Share voided': '13%',
  });

  for (const args of [
    ['land', 'coupons'],
    ['close', 'coupons'],
    ['start', 'war-rooms/coupons/artifacts/PLAN.md', '--yes'],
  ]) {
    const ran = await box.run(args, { cwd: value.repo });
    expect(ran.exitCode, ran.stderr).toBe(0);
  }
  expect(await box.git('-C', value.repo, 'branch', '--format=%(refname:short)')).toMatch(
    /^main\nwave\/W1-.*\nwave\/W2-.*$/,
  );
});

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
