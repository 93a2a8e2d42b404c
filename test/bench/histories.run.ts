// The largest Temporal histories of a very large wave. ROWS=20 makes a quick trial.
import { expect, test } from 'vitest';
import { bodyOf, READY } from '../adapters/hosted/trackers/support.js';
import { createForgeBox } from '../support/hosted/forge-box.js';
import { startGitHub } from '../support/hosted/github.js';
import { temporalClient } from '../support/sandbox.js';
import { largestByType, PAID_AGENT, sizesOfEveryRun } from './sizes.js';

const ROWS = Number(process.env.ROWS ?? 500);
const MOST = { events: 10_000, bytes: 10_000_000 };

test('every history stays small, from start to close', async () => {
  const forge = await startGitHub();
  const config = { store: { kind: 'github' }, host: { ...forge.host, ci: 'none', ciSettleSeconds: 0 }, parallel: 8 };
  const box = await createForgeBox(forge, {}, config);
  await box.configure({ ...config, executors: { custom: { command: ['sh', '-c', PAID_AGENT] } } });
  await box.commit('Pay the agents');
  await box.git('push', forge.pushUrl, 'trunk');
  for (let row = 1; row <= ROWS; row++)
    await forge.addIssue({ title: 'Task', body: bodyOf(`${row}.txt`), labels: [READY] });

  for (const command of [`start --name w --yes --budget-usd ${ROWS}`, 'land w', 'close w']) {
    const began = Date.now();
    await box.must(...command.split(' '));
    console.log(`wave ${command}: ${Math.round((Date.now() - began) / 1000)} s`);
  }
  expect(box.landedFiles()).toHaveLength(ROWS);
  expect((await box.json('status', 'w')).value).toMatchObject({ status: 'closed', costUsd: ROWS / 2 });

  const sizes = await sizesOfEveryRun(await temporalClient(), box.project);
  console.log(largestByType(sizes));
  expect(sizes.filter(({ type }) => type === 'row').length).toBeGreaterThanOrEqual(ROWS);
  expect(sizes.filter(({ events, bytes }) => !(events < MOST.events && bytes < MOST.bytes))).toEqual([]);
});
