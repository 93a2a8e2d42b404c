// The largest Temporal histories of a very large wave. ROWS=20 makes a quick trial.
import { expect, test } from 'vitest';
import { bodyOf, READY } from '../adapters/trackers/support.js';
import { createForgeBox } from '../support/hosted/forge-box.js';
import { startGitHub } from '../support/hosted/github.js';
import { temporalClient } from '../support/sandbox.js';

const ROWS = Number(process.env.ROWS ?? 500);
const MOST = { events: 10_000, bytes: 10_000_000 };

/** Each run costs money, so under a budget its row reports to the wave after every agent. */
const PAID_AGENT = `
if [ "$WAVE_ROLE" = worker ]; then
  echo "$WAVE_ROW" > "$WAVE_ROW.txt"
  result='"outcome": "done"'
else
  result='"verdict": "approve", "criteria": [
    { "number": 1, "met": "met", "evidence": "Seen." }, { "number": 2, "met": "met", "evidence": "Timed." }]'
fi
echo "{ $result, \\"summary\\": \\"Done.\\", \\"costUsd\\": 0.25 }" > "$WAVE_RESULT"`;

async function sizesOfEveryRun(project: string) {
  const client = await temporalClient();
  const sizes = [];
  for await (const { workflowId, runId, type } of client.workflow.list({
    query: `WorkflowId STARTS_WITH "${project}/"`,
  })) {
    // The listing has no size for an open run.
    const { historyLength, historySize } = await client.workflow.getHandle(workflowId, runId).describe();
    sizes.push({ type, events: historyLength, bytes: Number(historySize) });
  }
  return sizes;
}

test('every history stays small, from start to close', async () => {
  const forge = await startGitHub();
  const config = { store: { kind: 'github' }, host: { ...forge.host, ci: 'none' }, parallel: 8 };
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

  const sizes = await sizesOfEveryRun(box.project);
  for (const type of new Set(sizes.map((run) => run.type))) {
    const runs = sizes.filter((run) => run.type === type);
    const most = (measure: keyof typeof MOST) => Math.max(...runs.map((run) => run[measure]));
    console.log(`${type}: ${runs.length} runs, at most ${most('events')} events and ${most('bytes')} bytes`);
  }
  expect(sizes.filter(({ type }) => type === 'row').length).toBeGreaterThanOrEqual(ROWS);
  expect(sizes.filter(({ events, bytes }) => !(events < MOST.events && bytes < MOST.bytes))).toEqual([]);
});
