// `npm run record-histories`
import { homedir, hostname, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { historyToJSON } from '../../history/proto-json.js';
import { temporalClient } from '../support/sandbox.js';
import { createWaveBox, type WaveBox } from '../support/waves.js';
import { isPayload, saveRecording, textOf } from './recording.js';
import { SCENARIOS } from './scenarios.js';

/** Replay reads none of these, and they name the machine. */
const UNREAD = ['identity', 'stackTrace', 'workerVersion', 'binaryChecksum', 'userMetadata', 'taskId'];

function scrubbed(box: WaveBox, json: string) {
  const replacements = [
    [dirname(box.root), '/sandbox'],
    [process.execPath, 'node'],
    [join(import.meta.dirname, '../..'), '/wave'],
  ];
  const plain = (text: string) => replacements.reduce((rest, [from, to]) => rest.replaceAll(from, to), text);
  return JSON.parse(json, (key, value) => {
    if (UNREAD.includes(key)) return undefined;
    // An activity's input is most of a history's size, and no journal needs it. A sticky queue is named after its process.
    if (key === 'activityTaskScheduledEventAttributes') return { ...value, input: undefined };
    if (key === 'workflowTaskScheduledEventAttributes') return { ...value, taskQueue: undefined };
    if (isPayload(key, value)) return Buffer.from(plain(Buffer.from(value, 'base64').toString())).toString('base64');
    return typeof value === 'string' ? plain(value) : value;
  });
}

test.each(Object.entries(SCENARIOS))('%s', async (name, { rows, config, play, ends }) => {
  const box = await createWaveBox(rows, { config });
  // Otherwise it holds the machine's name.
  await box.write(join(box.checkoutHome, 'host-id'), 'host-a\n');
  await play(box);
  if (ends) expect((await box.status()).rows.map(({ state }) => state)).toEqual(ends);

  const client = await temporalClient();
  const histories = [];
  for await (const run of client.workflow.list({ query: `WorkflowId STARTS_WITH "${box.project}/"` })) {
    const history = await client.workflow.getHandle(run.workflowId, run.runId).fetchHistory();
    histories.push({ workflowId: run.workflowId, history: scrubbed(box, historyToJSON(history)) });
  }
  expect(histories.length).toBeGreaterThan(Object.keys(rows).length);
  const text = textOf(histories);
  for (const local of [`@${hostname()}`, `${homedir()}/`, `${tmpdir()}/`])
    expect(text.includes(local), local).toBe(false);
  saveRecording(name, histories);
});
