import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, inject, test, vi } from 'vitest';
import { endRuns } from '../../../adapters/processes/end-runs.js';
import { outputTail } from '../../../adapters/processes/output.js';
import { psTable } from '../../../adapters/processes/process-table.js';
import { endMarked, processIdentity } from '../../../adapters/processes/processes.js';
import { runDurably } from '../../../adapters/processes/runner.js';
import { makeScratch, pidsIn } from '../../support/scratch.js';
import { clearEnvironment, everythingIn, pidOf, watch, written } from '../agents/support.js';

beforeEach(clearEnvironment);

const TOKEN = 'dummy-token-0123456789';
const WAIT_FOR_GO = 'echo ran >> count; until [ -e go ]; do sleep 0.02; done';
const LONG = { timeout: 60_000 };

function makeSpec(script, overrides = {}) {
  const scratch = makeScratch(inject('scratch'));
  const cwd = join(scratch, 'work');
  mkdirSync(cwd);
  return {
    dir: join(scratch, 'the runs', 'one'),
    command: ['sh', '-c', script],
    cwd,
    env: {},
    minutes: 2,
    ...overrides,
  };
}
const count = (spec) => readFileSync(join(spec.cwd, 'count'), 'utf8');
const go = (spec) => writeFileSync(join(spec.cwd, 'go'), '');
/** A shell command that leaves `sleep` behind in a session of its own. */
const detach = (env) =>
  `"${process.execPath}" -e 'require("child_process").spawn("/bin/sleep",["999"],{detached:true,stdio:"ignore",env:${env}}).unref()`;

function spawnCaller(spec) {
  const runner = new URL('../../../dist/adapters/processes/runner.js', import.meta.url);
  const code = `const { runDurably } = await import('${runner}');
    await runDurably(${JSON.stringify(spec)}, { signal: new AbortController().signal });`;
  return spawn(process.execPath, ['--input-type=module', '-e', code], { stdio: 'inherit' });
}

test('runs a command with its input and variables, and keeps both outputs', async () => {
  const spec = makeSpec('cat /dev/stdin; echo "$A $WAVE_RUN" > /dev/stderr; exit 3', {
    stdin: 'in\n',
    env: { A: 'a' },
  });
  expect(await runDurably(spec, watch)).toEqual({ kind: 'exited', exitCode: 3 });
  expect((await outputTail(spec.dir, 1000)).split('\n').sort()).toEqual([`a ${spec.dir}`, 'in']);
});

test.each([
  [{ command: ['./missing'] }, { kind: 'unstartable', cause: 'cannot start ./missing: it was not found' }],
  [{ command: [] }, { kind: 'unstartable', cause: expect.any(String) }],
  [{ cwd: '/no/such' }, { kind: 'unstartable', cause: 'cannot start sh: the folder /no/such does not exist' }],
  [{ command: ['sh', '-c', 'kill -9 $$'] }, { kind: 'died' }],
  [{ command: ['sh', '-c', 'kill -TERM $$'] }, { kind: 'exited', exitCode: 143 }],
  [{ stallMinutes: 0.002 }, { kind: 'stalled' }],
  [{ command: ['sh', '-c', 'trap "" TERM; sleep 999'], minutes: 0.003 }, { kind: 'timed-out' }],
  [
    { command: ['sh', '-c', 'while sleep 0.05; do printf .; done'], minutes: 0.04, stallMinutes: 0.03 },
    { kind: 'timed-out' },
  ],
])('%j ends as %j', async (overrides, end) => {
  const spec = makeSpec('sleep 999', overrides);
  expect(await runDurably(spec, watch)).toEqual(end);
  expect(pidsIn(spec.cwd)).toEqual([]);
});

test.each([
  ['in the background', 'sleep 999 &'],
  ['with no environment', 'env -i /bin/sleep 999 &'],
  ['in its own session', `${detach('process.env')}'`],
  [
    'in its own session with no environment',
    `${detach('{}')};fs.writeFileSync("up","");setInterval(()=>{},999)' & until [ -e up ]; do sleep 0.02; done`,
  ],
])('a process left %s is gone when the run ends', async (_, script) => {
  const spec = makeSpec(script);
  expect(await runDurably(spec, watch)).toEqual({ kind: 'exited', exitCode: 0 });
  expect(pidsIn(spec.cwd)).toEqual([]);
});

test('racing callers start it once', async () => {
  const spec = makeSpec('echo ran >> count');
  const ends = await Promise.all([1, 2, 3, 4, 5].map(() => runDurably(spec, watch)));
  expect(ends).toEqual(Array(5).fill({ kind: 'exited', exitCode: 0 }));
  expect(count(spec)).toBe('ran\n');
});

test.each(['', 'wave-run.json', 'wrapper.json', '../../work/count'])(
  'a caller killed once "%s" exists leaves no second program',
  async (file) => {
    const spec = makeSpec(WAIT_FOR_GO);
    const caller = spawnCaller(spec);
    await vi.waitUntil(() => existsSync(join(spec.dir, file)), { ...LONG, interval: 1 });
    caller.kill('SIGKILL');
    await once(caller, 'exit');
    const attached = runDurably(spec, watch);
    await written(join(spec.cwd, 'count'));
    go(spec);
    expect(await attached).toEqual({ kind: 'exited', exitCode: 0 });
    expect(count(spec)).toBe('ran\n');
  },
);

test('it ticks, and an abort leaves the run going', async () => {
  const spec = makeSpec(WAIT_FOR_GO);
  const [leaving, tick] = [new AbortController(), vi.fn()];
  const running = runDurably(spec, { tick, signal: leaving.signal });
  await vi.waitUntil(() => tick.mock.calls.length > 1, LONG);
  leaving.abort(new Error('shutting down'));
  await expect(running).rejects.toThrow('shutting down');
  go(spec);
  expect(await runDurably(spec, watch)).toEqual({ kind: 'exited', exitCode: 0 });
  expect(count(spec)).toBe('ran\n');
});

test('the deadline holds with nobody watching', async () => {
  const spec = makeSpec(WAIT_FOR_GO, { minutes: 0.02 });
  const caller = spawnCaller(spec);
  await written(join(spec.cwd, 'count'));
  caller.kill('SIGKILL');
  await vi.waitUntil(() => existsSync(join(spec.dir, 'status.json')), LONG);
  expect(pidsIn(spec.cwd)).toEqual([]);
  expect(await runDurably(spec, watch)).toEqual({ kind: 'timed-out' });
});

test('time that the machine spends asleep does not count', async () => {
  const spec = makeSpec('kill -STOP $PPID; sleep 4; kill -CONT $PPID; sleep 0.3');
  expect(await runDurably({ ...spec, minutes: 0.06, stallMinutes: 0.06 }, watch)).toEqual({
    kind: 'exited',
    exitCode: 0,
  });
});

test.each(['SIGKILL', 'SIGTERM'])('a wrapper that gets %s has died, and leaves nothing running', async (signal) => {
  const spec = makeSpec(`${detach('process.env')}'; ${WAIT_FOR_GO}`);
  const running = runDurably(spec, watch);
  await written(join(spec.cwd, 'count'));
  process.kill(pidOf(spec.dir, 'wrapper'), signal);
  expect(await running).toEqual({ kind: 'died' });
  expect(pidsIn(spec.cwd)).toEqual([]);
});

test("runs of one checkout share a wrapper, and neither one's end nor its lost folder ends another", async () => {
  const base = makeSpec(WAIT_FOR_GO);
  const [ended, lost, kept] = ['a', 'b', 'c'].map((name) => ({
    ...base,
    dir: join(base.dir, name),
    checkout: base.cwd,
  }));
  const running = [ended, lost, kept].map((spec) => runDurably(spec, watch).catch(() => 'gone'));
  await vi.waitUntil(async () => (await written(join(base.cwd, 'count'))) === 'ran\n'.repeat(3), LONG);
  const wrapper = pidOf(kept.dir, 'wrapper');
  expect([pidOf(ended.dir, 'wrapper'), pidOf(lost.dir, 'wrapper')]).toEqual([wrapper, wrapper]);

  await endRuns(ended.dir);
  rmSync(lost.dir, { recursive: true });
  await running[1];
  go(base);

  expect([await running[0], await running[2]]).toEqual([{ kind: 'ended' }, { kind: 'exited', exitCode: 0 }]);
  await vi.waitUntil(async () => (await processIdentity(wrapper)) === null, LONG);
});

test('a recycled pid is neither waited for nor ended', async () => {
  const spec = makeSpec('echo ran >> count');
  const bystander = spawn('sleep', ['999'], { cwd: spec.cwd, detached: true });
  const dirs = [spec.dir, `${spec.dir}-2`];
  for (const dir of dirs) {
    mkdirSync(dir, { recursive: true });
    for (const file of ['wave-run', 'wrapper', 'program']) {
      writeFileSync(join(dir, `${file}.json`), JSON.stringify({ pid: bystander.pid, identity: 'before the reboot' }));
    }
  }
  expect(await runDurably(spec, watch)).toEqual({ kind: 'died' });
  await endRuns(dirs[1]);
  expect(await processIdentity(bystander.pid)).not.toBeNull();
  bystander.kill();
  await once(bystander, 'exit');
  expect(await processIdentity(bystander.pid)).toBeNull();
});

test('endRuns ends runs at any depth, also one that is just starting, and no others', async () => {
  const base = makeSpec(`trap "" TERM; ${WAIT_FOR_GO}`);
  const [deep, starting, other] = ['a/b/c', 'a/d', 'a2'].map((path) => ({ ...base, dir: join(base.dir, path) }));
  const running = [deep, other].map((spec) => runDurably(spec, watch));
  await vi.waitUntil(async () => (await written(join(base.cwd, 'count'))) === 'ran\nran\n', LONG);
  running.push(runDurably(starting, watch));
  await vi.waitUntil(() => existsSync(join(starting.dir, 'wave-run.json')), { ...LONG, interval: 1 });

  await endRuns(join(base.dir, 'a'));

  expect(await processIdentity(pidOf(deep.dir, 'program'))).toBeNull();
  go(base);
  expect(await Promise.all(running)).toEqual([{ kind: 'ended' }, { kind: 'exited', exitCode: 0 }, { kind: 'ended' }]);
  await endRuns(join(base.dir, 'never made'));
});

test('endMarked and the ps reader take the whole marker, not its start', async () => {
  const { dir, cwd } = makeSpec('');
  const [marked, other] = [`${dir} é`, `${dir} é 2`].map((WAVE_RUN) =>
    spawn('/bin/sleep', ['999'], { cwd, env: { WAVE_RUN, AFTER: 'x' } }),
  );
  const found = (await psTable.list(`WAVE_RUN=${dir} é`)).filter((live) => live.marked);
  expect(found).toMatchObject([
    { pid: marked.pid, parent: process.pid, identity: await psTable.identityOf(marked.pid) },
  ]);
  await endMarked(`${dir} é`);
  expect(pidsIn(cwd)).toEqual([other.pid]);
  expect(await psTable.identityOf(marked.pid)).toBeNull();
  other.kill();
});

test('credentials are not in the environment, and a model key is there but not in the log', async () => {
  for (const name of ['GITHUB_TOKEN', 'LINEAR_API_KEY', 'TEMPORAL_API_KEY']) vi.stubEnv(name, TOKEN);
  vi.stubEnv('GITEA_TOKEN_CMD', 'true');
  vi.stubEnv('OPENAI_API_KEY', 'dummy-model-key');
  const spec = makeSpec('env');
  await runDurably(spec, watch);
  const lines = (await outputTail(spec.dir, 10_000)).split('\n');
  expect(lines.filter((line) => /^\w*(TOKEN|KEY)/.test(line))).toEqual(['OPENAI_API_KEY=[redacted]']);
});

test('a looked-up token that is printed in pieces reaches no file', async () => {
  vi.stubEnv('GITEA_TOKEN_CMD', `echo ${TOKEN}`);
  const spec = makeSpec(`printf dummy-tok; sleep 0.1; echo between >&2; printf en-0123456789 # ${TOKEN}`);
  await runDurably(spec, watch);
  expect(await outputTail(spec.dir, 100)).toBe('between\n[redacted]');
  expect(everythingIn(spec.dir)).not.toContain(TOKEN);
});

test('huge output is bounded on disk and redacted, even as one line, and its end is kept', async () => {
  vi.stubEnv('GITHUB_TOKEN', TOKEN);
  const spec = makeSpec(
    `yes ${TOKEN} | head -n 500000 | tr -d '\\n'; yes "$(printf %099d 0)" | head -n 800000; echo the end`,
  );
  expect(await runDurably(spec, watch)).toEqual({ kind: 'exited', exitCode: 0 });
  expect(statSync(join(spec.dir, 'output.log')).size).toBeLessThan(70_000_000);
  expect(everythingIn(spec.dir).includes('dummy')).toBe(false);
  expect(await outputTail(spec.dir, 12)).toBe('…000\nthe end');
});
