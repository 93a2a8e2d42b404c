import { expect, test } from 'vitest';
import { createForgeBox } from '../scenarios/support/box.js';
import { startGitHub } from '../support/hosted/github.js';
import { releasedBuild } from '../support/released.js';
import { PUBLIC } from '../support/waves.js';
import { eventually, expectRuns, settled, signal } from './open-work.js';

const READY = 'pr-created';

test('an approval and a wish to land that 0.2.0 was given hold, and no other is made up', async () => {
  const github = await startGitHub();
  const rows = { approved: { lines: PUBLIC }, armed: {}, red: {}, unasked: {} };
  const config = { gates: { publicApi: 'before-landing' }, host: { ci: 'none', pollSeconds: 1 } };
  const box = await createForgeBox(github, rows, config, { apart: true });
  await github.protect({ approvals: 1 });
  box.install(await releasedBuild('0.2.0'));
  await box.start();
  await signal(box, 'w/approved', 'decide', { action: 'approve', stopId: 'approved.1' });
  const { head: red } = await box.row('red');
  await github.reportCi(red, 'pending');
  await signal(box, 'w', 'control', { action: 'land', rows: ['armed'] });
  await eventually(async () => (await box.spine()).rows[1].record.landing.held?.why.includes('Auto-merge is on'));
  await signal(box, 'w', 'control', { action: 'land', rows: ['red'] });
  await eventually(async () => (await box.row('red')).wait);
  await github.reportCi(red, 'failed');
  await eventually(async () => (await box.row('red')).stop);
  await settled(box, 'w');

  box.install();
  await box.spawn(['up']);
  await eventually(async () => (await box.row('armed')).landing.is === 'waiting');
  expect(await settled(box, 'w')).toEqual({ approved: READY, armed: READY, red: 'ci-failed', unasked: READY });
  await github.reportCi(red, 'passed');
  for (const { number } of await github.pulls()) await github.review(number, 'colleague', 'approve');
  await eventually(() => box.landedFiles().length >= 2);
  await eventually(async () => (await box.row('armed')).landed && (await box.row('red')).landed);
  expect(await settled(box, 'w')).toEqual({ approved: READY, armed: 'landed', red: 'landed', unasked: READY });
  // Wave merged both itself, after its checks. The forge's auto-merge did not.
  expect(github.git('log', '--first-parent', '--format=%b', 'trunk').match(/Reviewed commit/g)).toHaveLength(2);

  await signal(box, 'w', 'control', { action: 'land', rows: ['approved'] });
  expect(await settled(box, 'w')).toMatchObject({ approved: 'landed', unasked: READY });
  expectRuns(box, Object.keys(rows), {});
});
