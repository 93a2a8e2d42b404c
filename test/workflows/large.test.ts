// What keeps a wave of many rows cheap.

import { ApplicationFailure } from '@temporalio/common';
import { expect, test, vi } from 'vitest';
import { waveId } from '../../domain/base/ids.js';
import { fetchJournal } from '../../history/journals/journal.js';
import { loadReadings, saveReadings } from '../../history/journals/readings.js';
import { foldWave, readSpine, readWave, withRows } from '../../history/journals/spine.js';
import { FAKES } from './fakes.js';
import { eventually, latch, stageWave } from './stage.js';

test('a wave or row whose history has not grown is not read again, and any other is', async () => {
  const ids = Array.from({ length: 30 }, (_, index) => `R${index}`);
  const wave = await stageWave(Object.fromEntries(ids.map((id) => [id, {}])), { settings: null });
  await wave.settled();
  const { client, identity } = wave;
  const spine = await readWave(client, identity.project, wave.name);
  const readings = loadReadings(identity);
  // A row has one more workflow task after it has told the wave.
  const lastEvent = async (id) => (await wave.handle(`/${id}`).fetchHistory()).events.at(-1);
  for (const id of ids) await eventually(async () => (await lastEvent(id)).workflowTaskCompletedEventAttributes);
  await withRows(client, spine, readings);
  await saveReadings(identity, readings);

  await wave.handle('/R3').signal('decide', { action: 'park' });
  await wave.handle('/R29').signal('decide', { action: 'no such action' });
  await wave.settled();
  const whole = await fetchJournal(client, waveId(identity.project, wave.name));
  const fetches = vi.spyOn(client.workflowService, 'getWorkflowExecutionHistory');
  const noted = await readSpine(client, identity.project, wave.name);
  const read = fetches.mock.calls.map(([{ execution }]) => execution.workflowId.split('/').slice(1).join('/'));
  fetches.mockRestore();

  expect(read.filter((id) => id.split('/')[0] === wave.name).sort()).toEqual([`${wave.name}/R29`, `${wave.name}/R3`]);
  expect(noted.rows[3].record.state).toBe('parked');
  expect(noted).toEqual(await withRows(client, foldWave(whole), new Map()));

  await wave.handle().signal('control', { action: 'cancel' });
  expect((await wave.settled()).R0).toBe('parked');
  expect((await readWave(client, identity.project, wave.name)).view.receipts).toHaveLength(1);
});

test('the queue hears of a delivered row while another still works', async () => {
  const slow = latch();
  const runWorker = async (task) => {
    if (task.job.ref.row === 'B') await slow.opened;
    return FAKES.runWorker(task);
  };
  const wave = await stageWave({ A: {}, B: {} }, { activities: { runWorker } });
  await eventually(() => wave.calls('join').length);
  expect(wave.calls('join').map(({ request }) => request.entries.map(({ row }) => row))).toEqual([['A']]);
  slow.open();
  expect(await wave.settled()).toEqual({ A: 'pr-created', B: 'pr-created' });
});

test("a plan's row is marked as started with no activity of its own", async () => {
  const wave = await stageWave({ A: {} });
  await wave.settled();
  const { events } = await wave.handle('/A').fetchHistory();
  const scheduled = events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? []);
  expect(scheduled).not.toContain('mark');
  expect(wave.calls('mark').map(({ request }) => request.mark.rung)).toEqual(['in-flight']);
});

test('a mark that fails in place is sent again, and does not stop the row', async () => {
  let tries = 0;
  const mark = () => {
    if (++tries === 1) throw ApplicationFailure.nonRetryable('The plan is being edited.');
  };
  const wave = await stageWave({ A: {} }, { activities: { mark } });
  expect([await wave.settled(), tries]).toEqual([{ A: 'pr-created' }, 2]);
});
