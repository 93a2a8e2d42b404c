import { test } from 'vitest';
import { isWhole } from '../../history/journal.js';
import { temporalClient, until } from '../support/sandbox.js';
import { kill } from '../support/waves.js';
import { finishLocalWork, openLocalWork } from './open-work.js';

test('an upgrade that is killed at each of its stages, and whose closed runs are then erased, loses nothing', async () => {
  const box = await openLocalWork();
  const client = await temporalClient();
  const runOf = async (path) => (await box.handle(path)).describe();
  const paths = ['r', 'w', 'w/running', 'w/asking'];
  const first = await Promise.all(paths.map(runOf));

  for (const [index, path] of paths.slice(0, 3).entries()) {
    const starting = box.wave('up');
    await until(async () => (await runOf(path)).runId !== first[index].runId, 120);
    await kill((await box.workerPid()) as number);
    await starting;
  }
  await box.must('up');
  for (const path of paths)
    await until(async () => isWhole((await (await box.handle(path)).fetchHistory()).events), 120);
  for (const { workflowId, runId } of first)
    await client.workflowService.deleteWorkflowExecution({
      namespace: 'default',
      workflowExecution: { workflowId, runId },
    });
  await finishLocalWork(box);
}, 600_000);
