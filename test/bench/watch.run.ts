// A watch's histories and memory over a thousand issues, and what it asks of GitHub when idle. ISSUES=100 is quicker.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { runningServer } from '../../worker/server/server.js';
import { connect, embeddedTarget } from '../../worker/server/target.js';
import { startGitHub } from '../support/hosted/github.js';
import { createWaveBox } from '../support/waves.js';
import { largestByType, PAID_AGENT, sizesOfEveryRun } from './sizes.js';

const ISSUES = Number(process.env.ISSUES ?? 1000);
const AT_ONCE = Math.min(100, ISSUES / 2);
const IDLE_POLLS = 20;
const BODY = 'Please add it.\n\n## Acceptance criteria\n\n- [ ] It is there\n- [ ] It is fast';

const say = (line: string) => process.stdout.write(`${line}\n`);
const megabytesOf = (pid: number) => Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', `${pid}`])) / 1024);

test('a watch stays level', async () => {
  const forge = await startGitHub();
  // Rows land with no forge, which is quicker. histories.run.ts measures waves on one.
  const config = { store: forge.store, host: { kind: 'local', pollSeconds: 1 }, parallel: 8 };
  onTestFinished(forge.stop);
  const box = await createWaveBox({}, { embedded: true, env: forge.env, config });
  await box.configure({ ...config, executors: { custom: { command: ['sh', '-c', PAID_AGENT] } } });
  await box.commit('Pay the agents');
  const landed = async () => (await box.git('ls-tree', '--name-only', 'trunk')).match(/\.txt$/gm)?.length ?? 0;
  await box.must(...`watch --label go --budget-usd-per-day ${ISSUES} --max-open 25 --land --yes --detach`.split(' '));
  const server = await runningServer(box.home);
  const client = await connect(embeddedTarget(server.address, box.home));
  const worker = await box.workerPid();
  const counted = new Set<string>();

  for (let filed = 0; filed < ISSUES; ) {
    const began = Date.now();
    for (const last = filed + AT_ONCE; filed < last; filed++) {
      const id = await forge.addIssue({ title: 'Task', body: BODY });
      await forge.label(id, 'colleague', 'go');
    }
    while ((await landed()) < filed) await sleep(2000);
    await box.must('wait');
    const seconds = Math.round((Date.now() - began) / 1000);
    const memory = `Temporal worker ${megabytesOf(worker)} MB, server ${megabytesOf(server.pid)} MB`;
    const asked = Date.now();
    await box.must('status');
    say(`${filed} issues, the last ${AT_ONCE} in ${seconds} s: ${memory}, wave status ${Date.now() - asked} ms`);
    const sizes = await sizesOfEveryRun(client, box.project, counted);
    for (const { runId, closed } of sizes) if (closed) counted.add(runId);
    say(largestByType(sizes).replace(/^/gm, '  '));
    expect(sizes.filter(({ events, bytes }) => !(events < 10_000 && bytes < 10_000_000))).toEqual([]);
    forge.wire.log.length = 0;
  }

  await sleep(IDLE_POLLS * 1000);
  const charged = forge.wire.log.filter(({ status }) => status !== 304);
  say(`${IDLE_POLLS} idle polls: ${forge.wire.log.length} requests, ${charged.length} not answered 304`);
  expect(await box.workerPid()).toBe(worker);
  expect((await box.json('status')).value.series.watch).toMatchObject({ waiting: 0, totalUsd: ISSUES / 2 });
});
