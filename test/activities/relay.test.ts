import { join } from 'node:path';
import { expect, test } from 'vitest';
import { relaying } from '../../activities/row/relay.js';
import { sendToOutbox } from '../../adapters/agents/outbox.js';
import { waveId } from '../../domain/base/ids.js';
import { createSandbox, temporalClient, UNCONTAINED, until } from '../support/sandbox.js';

test('a post is refused when its wave is terminated before reading it', async () => {
  const [{ project, home }, client] = await Promise.all([createSandbox(), temporalClient()]);
  const wave = await client.workflow.start('wave', {
    workflowId: waveId(project, 'w'),
    taskQueue: 'unpolled',
    args: [{ wave: { project, name: 'w' }, plan: { rows: [], gates: [] } }],
  });
  const bench = { ref: { wave: 'w', row: 'A' }, config: UNCONTAINED, place: { scratch: home } };
  const post = { kind: 'request', summary: 'Add the column' };
  const reply = relaying({ client, project }, bench, () => sendToOutbox(join(home, 'outbox'), { post }));

  await until(async () => (await wave.fetchHistory()).events.some((e) => e.workflowExecutionSignaledEventAttributes));
  await wave.terminate();
  expect(await reply).toMatchObject({ refusal: 'Wave w has ended.', id: null });
});
