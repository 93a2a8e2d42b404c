import { expect, test } from 'vitest';
import { temporalClient, until } from '../support/sandbox.js';
import { gate, PUBLIC } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

test('a malformed, stale, early or repeated signal changes nothing and wedges nothing', async () => {
  const box = await createWaveBox({ A: { lines: PUBLIC, worker: [{ sh: gate('go') }] }, B: { worker: [{ exit: 1 }] } });
  await box.start('--detach');
  const [wave, a, b] = await Promise.all(['w', 'w/A', 'w/B'].map(box.handle));
  await until(() => box.calls('A').length);
  await a.signal('decide', { action: 'approve', stopId: 'A.1', reason: 'Too early', requestId: 'early' });
  await until(async () => (await box.spine()).rows[0].record.receipts.length);
  box.open('go');
  await box.settle();
  const before = await box.status();
  expect(before.rows[0].stop?.id).toBe('A.1');

  const { workflowService, options } = await temporalClient();
  const notJson = { metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('{approve') };
  const junk = [
    null,
    'approve',
    7,
    [],
    {},
    { action: 'explode' },
    { action: 'approve', stopId: 'A.1', reason: 'x'.repeat(100_000) },
  ];
  for (const [{ workflowId }, signalName] of [
    [a, 'decide'],
    [a, 'orders'],
    [wave, 'control'],
    [wave, 'news'],
    [wave, 'launch'],
    [wave, 'unknown'],
  ]) {
    const handle = workflowId === a.workflowId ? a : wave;
    await Promise.all([handle.signal(signalName), ...junk.map((payload) => handle.signal(signalName, payload))]);
    await workflowService.signalWorkflowExecution({
      namespace: options.namespace,
      workflowExecution: { workflowId },
      signalName,
      input: { payloads: [notJson] },
    });
  }
  await a.signal('decide', { action: 'approve', stopId: 'A.9', reason: 'Stale', requestId: 'stale' });
  await a.signal('decide', { action: 'approve', stopId: 'A.1', reason: 'Too early', requestId: 'early' });
  await box.settle();
  expect(await box.status()).toEqual(before);
  expect((await box.spine()).rows[0].record.receipts).toContainEqual({
    requestId: 'stale',
    refusal: expect.stringContaining('no longer asks that'),
  });

  for (const stopId of ['B.1', 'B.2']) {
    await b.signal('decide', { action: 'retry', stopId, reason: 'Once more', requestId: 'same' });
    await box.settle();
  }
  expect(box.calls('B')).toHaveLength(3);
  await box.must('approve', 'w', 'A', '--reason', 'Now it is time');
  await box.settle();
  expect((await box.row('A')).state).toBe('pr-created');
});
