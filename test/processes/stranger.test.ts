// Another user of the machine, against a whole embedded service. test/worker/sealing.test.ts has each forgery alone.

import { randomUUID } from 'node:crypto';
import { chmod, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { readArchive } from '../../history/archive/archive.js';
import { packageFile } from '../../worker/home/files.js';
import { choosePort } from '../../worker/home/ports.js';
import { runningServer } from '../../worker/server/server.js';
import { createWaveBox } from '../scenarios/support/box.js';
import { until } from '../support/sandbox.js';
import { meetStranger, plain, portsOf, type Stranger } from '../support/stranger.js';
import { gate, HUMAN, PUBLIC, statesOf, type WaveBox } from '../support/waves.js';

const TEXT = 'Confidential';
const APPROVE = { action: 'approve', reason: 'Said the stranger' };
const WAITING = { W4: 'public-api-approval-required', H: 'planned', R: 'dispatched' };

let box: WaveBox;
let stranger: Stranger;
let service: { address: string; serverPid: number; workerPid: number };

const idOf = (path: string) => `${box.project}/${path}`;
const states = async () => statesOf((await box.json('status', 'w')).value);
const startOf = async (path: string) => (await stranger.history(idOf(path)))[0].workflowExecutionStartedEventAttributes;

beforeAll(async () => {
  const rows = {
    W4: { title: `${TEXT} export`, lines: PUBLIC, worker: [{ result: { summary: `${TEXT} work` } }] },
    H: { title: `${TEXT} key`, lines: HUMAN },
    R: { title: `${TEXT} and slow`, worker: [{ sh: gate('go') }] },
  };
  box = await createWaveBox(rows, { embedded: true, env: { WAVE_METRICS_ADDRESS: `${await choosePort(undefined)}` } });
  // Or the test's own folders would keep the stranger out.
  for (const folder of [inject('scratch'), dirname(box.root)]) await chmod(folder, 0o711);
  await box.start('--detach');
  await until(async () => (await states()).W4 === WAITING.W4 && box.calls('R').length);
  service = (await box.json('up')).value;
  stranger = meetStranger((await runningServer(box.home)).address);
});
afterAll(async () => {
  stranger?.leave();
  await box?.dispose();
});

test("no history, listing or query shows a task's text", async () => {
  const query = { execution: { workflowId: idOf('w') }, query: { queryType: '__temporal_workflow_metadata' } };
  const { queryResult } = await stranger.call('queryWorkflow', query);
  const seen = `${await stranger.readEverything()}${Buffer.from(queryResult.payloads[0].data)}`;
  expect(seen).toContain(idOf('w/W4'));
  expect([TEXT, 'public-API', box.root].filter((text) => seen.includes(text))).toEqual([]);
  expect(await box.must('status', 'w')).toContain(`${TEXT} export`);
});

test('no port of the service tells a web page anything, or takes a decision from it', async () => {
  const ports = [...portsOf(service.serverPid), ...portsOf(service.workerPid)];
  expect(ports.length).toBeGreaterThan(5);
  const row = `/api/v1/namespaces/default/workflows/${encodeURIComponent(idOf('w/H'))}`;
  const asks: [string, object?][] = [
    ['/api/v1/namespaces/default/workflows'],
    [`${row}/signal/decide`, { input: [APPROVE] }],
  ];
  const answered = [];
  for (const port of ports) {
    const ask = (path, host, body?) =>
      stranger.does('http', port, path, { host, origin: 'http://site.example' }, body).catch(() => ({ text: '' }));
    for (const host of [`site.example:${port}`, `127.0.0.1:${port}`])
      for (const [path, body] of asks) answered.push((await ask(path, host, body)).text);
    // Metrics name the project, and no wave.
    answered.push((await ask('/metrics', 'site.example')).text);
  }
  expect(answered.filter((text) => text.includes('# HELP')).length).toBeGreaterThan(1);
  expect(answered.filter((text) => text.includes(TEXT) || text.includes(idOf('w')))).toEqual([]);
});

test("the Temporal worker's gateway, the key and the database are the owner's alone", async () => {
  const others = portsOf(service.workerPid).filter((port) => port !== Number(box.env.WAVE_METRICS_ADDRESS));
  expect(others).toHaveLength(1);
  await expect(stranger.does('grpc', others[0], 'listWorkflowExecutions', {})).rejects.toThrow('UNAUTHENTICATED');

  const socket = service.address.replace('unix://', '');
  const files = ['temporal.db', 'temporal.db-wal', 'temporal.db-key', 'server.log'].map((name) => join(box.home, name));
  const modes = [box.home, dirname(socket), ...files].map(async (path) => (await stat(path)).mode & 0o777);
  expect(await Promise.all(modes)).toEqual([0o700, 0o700, 0o600, 0o600, 0o600, 0o600]);
  if ((await stranger.does('uid')) === process.getuid()) return;
  expect(await stranger.does('read', join(box.root, 'PLAN.md'))).toContain(TEXT);
  for (const path of files) await expect(stranger.does('read', path)).rejects.toThrow('EACCES');
  await expect(stranger.does('knock', socket)).rejects.toThrow('EACCES');
});

test('a signal or a cancellation decides nothing, and the wave still answers', async () => {
  for (const row of ['w/W4', 'w/H']) await stranger.signal(idOf(row), 'decide', plain(APPROVE));
  await stranger.signal(idOf('w'), 'control', plain({ action: 'cancel' }));
  await stranger.signal(idOf('w'), 'control', { payloads: [{ data: Buffer.from('{') }] });
  for (const path of ['w', 'w/R'])
    await stranger.call('requestCancelWorkflowExecution', { workflowExecution: { workflowId: idOf(path) } });
  const update = { meta: { updateId: 'u' }, input: { name: 'decide', args: plain(APPROVE) } };
  const { outcome } = await stranger.call('updateWorkflowExecution', {
    workflowExecution: { workflowId: idOf('w/H') },
    request: update,
    waitPolicy: { lifecycleStage: 3 },
  });
  expect(outcome.failure).toBeTruthy();

  // The owner's own come later, so each workflow has seen the stranger's by the time that it answers.
  await box.must('pause', 'w');
  await box.must('resume', 'w');
  for (const row of ['W4', 'H', 'R']) await box.must('disclose', 'w', row, 'Noted');
  expect(await states()).toEqual(WAITING);
});

test("a start runs nothing, with an input of its own or with the owner's", async () => {
  const { input, taskQueue } = await startOf('w');
  for (const [name, type, given] of [
    ['copy', 'wave', input],
    ['own', 'wave', plain({})],
    ['bare', 'lock'],
  ]) {
    const start = { workflowId: idOf(name), workflowType: { name: type }, taskQueue, input: given };
    await stranger.call('startWorkflowExecution', { ...start, requestId: randomUUID() });
    const ended = async () => (await stranger.history(idOf(name))).at(-1).workflowExecutionTerminatedEventAttributes;
    await until(ended, 30);
    expect((await stranger.history(idOf(name))).filter((event) => event.workflowTaskCompletedEventAttributes)).toEqual(
      [],
    );
  }
  expect(await box.must('list')).not.toMatch(/copy|own|bare/);
});

test('a row and a wave that are terminated, reset or answered for go on, and no agent runs twice', async () => {
  const runOf = async (path) => (await startOf(path)).originalExecutionRunId;
  async function replaces(path: string, deed: (workflowExecution: object) => Promise<unknown>) {
    const before = await runOf(path);
    await deed({ workflowId: idOf(path) });
    await until(async () => (await runOf(path)) !== before, 60);
    await until(async () => !(await box.wave('disclose', 'w', 'R', `After ${before}`)).exitCode, 60);
    expect(await states()).toEqual(WAITING);
  }
  await replaces('w/R', async (execution) => {
    const pending = async () => (await stranger.call('describeWorkflowExecution', { execution })).pendingActivities;
    const { activityId } = await until(async () =>
      (await pending()).find(({ lastHeartbeatTime }) => lastHeartbeatTime),
    );
    await stranger.call('respondActivityTaskCompletedById', { ...execution, activityId, result: plain({}) });
  });
  await replaces('w/W4', (workflowExecution) => stranger.call('terminateWorkflowExecution', { workflowExecution }));
  await replaces('w', (workflowExecution) => stranger.call('terminateWorkflowExecution', { workflowExecution }));
  await replaces('w', (workflowExecution) =>
    stranger.call('resetWorkflowExecution', {
      workflowExecution,
      workflowTaskFinishEventId: 4,
      requestId: randomUUID(),
    }),
  );
  expect(['W4', 'H', 'R'].map(box.runs)).toEqual([
    [1, 1],
    [0, 0],
    [1, 0],
  ]);
});

test("the docs' `temporal workflow signal` line decides, and the wave finishes", async () => {
  const docs = await readFile(packageFile('docs/commands.md'), 'utf8');
  const line = /^temporal workflow signal .*?[^\\]$/ms.exec(docs)[0].replace('shop/cart/', idOf('w/'));
  const programs = `temporal() { "$WAVE_TEMPORAL_BIN" "$@"; }; wave() { node '${packageFile('dist/client/cli/main.js')}' "$@"; }`;
  const jq = `jq() { node -p "JSON.parse(fs.readFileSync(0))$2"; }`;
  await execa('sh', ['-c', `${programs}; ${jq}; ${line}`], { cwd: box.root, env: box.env, extendEnv: false });
  box.open('go');
  await box.wave('wait', 'w');
  expect(await states()).toEqual({ W4: 'pr-created', H: 'planned', R: 'pr-created' });
  expect(box.runs('R')).toEqual([1, 1]);
});

test('a lost key is named, and no other takes its place', async () => {
  const key = join(box.home, 'temporal.db-key');
  await rename(key, `${key}.kept`);
  const said = async () => (await box.wave('status', 'w')).stderr;
  expect(await said()).toContain(`${key} is missing`);
  await box.must('down');
  expect(await said()).toMatch(/is missing.*\nPut the file back from a backup/);
  await writeFile(key, 'a'.repeat(64));
  expect(await said()).toContain("is another database's key");
  await rename(`${key}.kept`, key);
  expect(await states()).toMatchObject({ W4: 'pr-created' });
});

test('a row whose history is erased does not start over', async () => {
  await box.stopWorker();
  const { address } = await runningServer(box.home);
  stranger.leave();
  stranger = meetStranger(address);
  await stranger.call('deleteWorkflowExecution', { workflowExecution: { workflowId: idOf('w/H') } });
  await until(() =>
    stranger.history(idOf('w/H')).then(
      () => false,
      () => true,
    ),
  );
  await box.must('up');
  await until(async () => (await box.json('status', 'w')).value.rows?.some(({ state }) => state === 'parked'), 30);
  expect(await states()).toEqual({ W4: 'pr-created', H: 'parked', R: 'pr-created' });
});

test('an archive can be read with no key', async () => {
  await box.wave('land', 'w');
  for (const { ref } of (await box.json('status', 'w')).value.disclosures)
    await box.must('dispose', 'w', ref, 'dropped:seen');
  await box.must('close', 'w');
  const elsewhere = { env: { WAVE_HOME: join(box.env.HOME, 'elsewhere'), WAVE_TEMPORAL_BIN: '/nowhere' } };
  const { path } = (await box.json('trace', 'w')).value;
  expect(JSON.parse((await box.run(['replay', path, '--json'], elsewhere)).stdout)).toMatchObject({ ok: true });
  expect((await readArchive(box.root, 'w')).rows[0].spec.title).toBe(`${TEXT} export`);
});
