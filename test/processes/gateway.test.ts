import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { createWaveBox } from '../scenarios/support/box.js';
import { startGateway } from '../support/gateway.js';

test('a wave runs on a server that demands TLS, a certificate and a key, and its Temporal worker serves metrics', async () => {
  const box = await createWaveBox({ A: {} }, { apart: true });
  const gateway = await startGateway(box.env.TEMPORAL_ADDRESS, box.stage, 'a-key-for-this-test');
  const squatter = createServer().listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  const { port } = squatter.address();
  Object.assign(box.env, gateway.env, { WAVE_METRICS_ADDRESS: String(port) });

  const refused = await box.run(['list'], { env: { TEMPORAL_API_KEY: 'another-key' } });
  expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringMatching(/unauthorized[\s\S]*TEMPORAL_API_KEY/)]);
  const taken = await box.spawn(['worker']);
  squatter.close();
  expect([taken.exitCode, taken.stderr]).toEqual([
    1,
    expect.stringContaining(`Metrics cannot be served on 127.0.0.1:${port}`),
  ]);

  const { exitCode, stderr } = await box.start();
  expect(exitCode, stderr).toBe(0);
  expect([...gateway.methods]).toEqual(expect.arrayContaining(['StartWorkflowExecution', 'PollActivityTaskQueue']));
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  expect(metrics).toMatch(/^temporal_activity_execution_latency_count\{.*activity_type="runWorker".*\} 1$/m);

  const worker = await box.workerPid();
  const mistyped = await box.run(['up'], { env: { WAVE_METRICS_ADDRESS: 'yes' } });
  expect([mistyped.exitCode, await box.workerPid()]).toEqual([2, worker]);
});
