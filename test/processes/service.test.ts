import { once } from 'node:events';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { processIdentity } from '../../adapters/processes/processes.js';
import { ownQueue } from '../../adapters/system/build.js';
import { describeRun } from '../../history/events/events.js';
import { hasSearchAttributes, retentionDays } from '../../worker/server/namespace.js';
import { runningServer } from '../../worker/server/server.js';
import { embeddedTarget, withClient } from '../../worker/server/target.js';
import { createSandbox } from '../scenarios/support/box.js';
import { type Sandbox, sharedServer, until } from '../support/sandbox.js';
import { isWatchdog, pidsIn } from '../support/scratch.js';
import { plainTarget } from '../support/server.js';
import { kill } from '../support/waves.js';

const isAlive = async (pid) => (await processIdentity(pid)) !== null;
const running = (box) => pidsIn(dirname(box.root)).filter((pid) => !isWatchdog(pid));
const expectRunning = (box, pids) => expect.poll(() => running(box).sort(), { timeout: 30_000 }).toEqual(pids.sort());

async function up(box, extra = {}, start = box.run) {
  const { exitCode, stdout, stderr } = await start(['up', '--json'], extra);
  expect(exitCode, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** In a process of its own, as commands that race are. */
const upApart = (box) => up(box, {}, box.spawn);

async function listenOn(port) {
  const server = createServer((socket) => socket.destroy()).listen(port, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server;
}

/** The server that the box's commands use. */
async function serverOf({ home, env }) {
  const embedded = await runningServer(home);
  return embedded ? embeddedTarget(embedded.address, home) : plainTarget(env.TEMPORAL_ADDRESS);
}

/** A lock workflow closes only if a Temporal worker runs it. */
async function runWorkflow(box, workflowId) {
  return withClient(await serverOf(box), async (client) => {
    const handle = await client.workflow.signalWithStart('lock', {
      workflowId,
      taskQueue: ownQueue(box.project),
      signal: 'unlock',
    });
    await handle.result();
  });
}

describe('the embedded service', () => {
  let box: Sandbox;
  beforeAll(async () => {
    box = await createSandbox({ embedded: true });
  });
  afterAll(() => box.dispose());

  test('commands that race start one server and one Temporal worker', async () => {
    const [first, ...others] = await Promise.all([box, box, box].map(upApart));
    expect(others).toEqual([first, first]);
    await expectRunning(box, [first.serverPid, first.workerPid]);
  });

  test('is private, keeps history, and has its search attributes', async () => {
    await up(box);
    expect((await stat(box.home)).mode & 0o777).toBe(0o700);
    expect(await readdir(box.home)).toContain('temporal.db-wal');
    expect(await withClient(await serverOf(box), retentionDays)).toBe(36_500);
    expect(await withClient(await serverOf(box), hasSearchAttributes)).toBe(true);

    expect(await box.wave('ui', 'nope')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('no wave "nope"'),
    });
  });

  test('a killed server returns on its ports with its history, and the same Temporal worker goes on', async () => {
    const before = await up(box);
    await runWorkflow(box, `${box.project}/kept`);
    await kill(before.serverPid);
    const after = await up(box);
    expect({ ...after, serverPid: before.serverPid }).toEqual(before);
    const kept = await withClient(await serverOf(box), (client) => describeRun(client, `${box.project}/kept`));
    expect(kept.status.name).toBe('COMPLETED');
    await runWorkflow(box, 'after-restart');
  });

  test('a server that dies while the Temporal worker starts is started again', async () => {
    const before = await up(box);
    await box.stopWorker();
    const command = box.spawn(['up', '--json']);
    await once(command.stderr, 'data');
    await kill(before.serverPid);
    const { exitCode, stdout, stderr } = await command;
    expect(exitCode, stderr).toBe(0);
    const after = JSON.parse(stdout);
    await expectRunning(box, [after.serverPid, after.workerPid]);
  });

  test('a taken port is avoided, and the Temporal worker follows by itself', async () => {
    const before = await up(box);
    const { address } = await runningServer(box.home);
    // Or it might bring the server back before the port is taken.
    process.kill(before.workerPid, 'SIGSTOP');
    await kill(before.serverPid);
    await until(() => listenOn(Number(address.split(':')[1])).catch(() => null));
    process.kill(before.workerPid, 'SIGCONT');
    await until(async () => ![null, before.workerPid].includes(await box.workerPid()));
    const follower = await box.workerPid();
    const after = await up(box);
    expect(after.workerPid).toBe(follower);
    expect((await runningServer(box.home)).address).not.toBe(address);
    expect(await isAlive(before.workerPid)).toBe(false);
    await runWorkflow(box, 'after-move');
  });

  test("down stops the server and every checkout's Temporal worker", async () => {
    const other = await createSandbox({ embedded: true, env: { WAVE_HOME: box.home } });
    const [mine, theirs] = await Promise.all([box, other].map(upApart));
    expect(theirs.serverPid).toBe(mine.serverPid);
    const { value } = await box.json('down');
    expect(value.serverPid).toBe(mine.serverPid);
    expect(value.workerPids.sort()).toEqual([mine.workerPid, theirs.workerPid].sort());
    await until(() => [box, other].every(({ root }) => pidsIn(dirname(root)).length === 0));
    expect((await box.wave('down')).stdout).toBe('Nothing was running.');
  });
});

test('commands killed in mid-start leave nothing that the next does not take over', async () => {
  const box = await createSandbox({ embedded: true });
  for (const step of ['Temporal server', 'Temporal worker']) {
    const command = box.spawn(['up']);
    command.stderr.on('data', (text) => String(text).includes(step) && command.kill('SIGKILL'));
    expect((await command).signal).toBe('SIGKILL');
  }
  const service = await up(box);
  await expectRunning(box, [service.serverPid, service.workerPid]);
  expect(await withClient(await serverOf(box), retentionDays)).toBe(36_500);
});

describe("with Temporal's own settings", () => {
  test('a changed credential replaces the Temporal worker, and shell noise does not', async () => {
    const box = await createSandbox({ apart: true, env: { GITHUB_TOKEN: 'dummy-first' }, files: { 'src/a.txt': '' } });
    const first = await up(box);
    expect(first).toMatchObject({ address: box.env.TEMPORAL_ADDRESS, serverPid: null });
    const noise = { SHLVL: '3', TERM: 'dumb', npm_package_url: 'x', STARSHIP_SESSION_KEY: '1', SSH_TTY: '/dev/pts/4' };
    expect(await up(box, { env: noise, cwd: join(box.root, 'src') })).toEqual(first);

    box.env.GITHUB_TOKEN = 'dummy-second';
    await box.wave('ui');
    expect(await up(box, { env: { WAVE_RUN: 'a-run' } })).toEqual(first);
    const second = await up(box);
    await expectRunning(box, [second.workerPid]);
    expect(second.workerPid).not.toBe(first.workerPid);
    expect(await readFile(join(box.checkoutHome, 'worker', '2.json'), 'utf8')).not.toContain('dummy');

    expect((await box.json('down')).value).toEqual({ serverPid: null, workerPids: [second.workerPid], halted: [] });
  });

  test("an agent's commands start no Temporal worker", async () => {
    const box = await createSandbox({ apart: true, env: { WAVE_RUN: 'a-run' } });
    expect((await up(box)).workerPid).toBeNull();
    expect((await box.spawn(['worker'])).exitCode).toBe(2);
    expect(running(box)).toEqual([]);
  });

  test("a foreground Temporal worker takes the background one's place, and is left to its user", async () => {
    const box = await createSandbox({ apart: true });
    await up(box);
    const foreground = box.spawn(['worker']);
    await until(async () => (await box.workerPid()) === foreground.pid);
    await up(box, { env: { GITHUB_TOKEN: 'dummy' } });
    await expectRunning(box, [foreground.pid]);
    await runWorkflow(box, `${box.project}/foreground`);
    foreground.kill('SIGINT');
    expect((await foreground).exitCode).toBe(0);
  });

  test("a profile is used, and a process that got a dead Temporal worker's pid is left alone", async () => {
    const box = await createSandbox({ embedded: true });
    const shared = await sharedServer();
    box.env.TEMPORAL_CONFIG_FILE = join(box.env.HOME, 'temporal.toml');
    await box.write(box.env.TEMPORAL_CONFIG_FILE, `[profile.default]\naddress = "${shared.address}"\n`);
    const first = await up(box);
    expect(first).toMatchObject({ address: shared.address, serverPid: null });

    await box.stopWorker();
    const other = await createSandbox({ apart: true });
    const bystander = (await up(other)).workerPid;
    const record = join(box.checkoutHome, 'worker', '1.json');
    await writeFile(record, JSON.stringify({ ...JSON.parse(await readFile(record, 'utf8')), pid: bystander }));
    expect((await box.json('down')).value.workerPids).toEqual([]);
    expect([first.workerPid, bystander]).not.toContain((await up(box)).workerPid);
    expect(await isAlive(bystander)).toBe(true);
  });

  test('a server that does not answer is named, with what to do', async () => {
    const address = `127.0.0.1:${(await listenOn(0)).address().port}`;
    const box = await createSandbox({ apart: true, env: { TEMPORAL_ADDRESS: address } });
    const { exitCode, stderr } = await box.wave('up');
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(new RegExp(`^The Temporal server at ${address} cannot be reached.*TEMPORAL_ADDRESS`, 's'));
    expect(running(box)).toEqual([]);
  });
});
