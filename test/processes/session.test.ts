import { execa } from 'execa';
import { expect, test } from 'vitest';
import { builtFile } from '../../worker/home/files.js';
import { createSandbox } from '../support/sandbox.js';

// In a process of its own, because the Temporal worker inherits the caller's environment.
const SCRIPT = `
  import { writeFileSync } from 'node:fs';
  import { openProject } from ${JSON.stringify(builtFile('adapters/project/project.js'))};
  import { ownQueue } from ${JSON.stringify(builtFile('adapters/system/build.js'))};
  import { withSession } from ${JSON.stringify(builtFile('client/session/service.js'))};

  const project = await openProject();
  const workerPid = (need) => withSession(project, { need }, async ({ service }) => service.workerPid);
  const seen = { reader: await workerPid('server') };
  await withSession(project, { need: 'worker' }, async (session) => {
    seen.before = session.service;
    writeFileSync('wave.config.json', '{ broken');
    process.kill(session.service.workerPid, 'SIGKILL');
    process.kill(session.service.serverPid, 'SIGKILL');
    do await session.revive();
    while (['serverPid', 'workerPid'].some((key) => session.service[key] === seen.before[key]));
    seen.after = session.service;
    const start = { workflowId: 'revived', taskQueue: ownQueue(project.name), signal: 'unlock' };
    await (await session.client.workflow.signalWithStart('lock', start)).result();
  });
  process.env.GITHUB_TOKEN = 'dummy';
  seen.waiter = await workerPid('worker');
  console.log(JSON.stringify(seen));
`;

test('a session revives both processes under a broken configuration, and does no more than its need', async () => {
  const box = await createSandbox({ embedded: true });
  const options = { cwd: box.root, env: box.env, extendEnv: false };
  const { stdout } = await execa(process.execPath, ['--input-type=module', '--eval', SCRIPT], options);
  const { reader, before, after, waiter } = JSON.parse(stdout);
  expect(reader).toBeNull();
  expect(after.address).toBe(before.address);
  expect(after.workerPid).toBe(await box.workerPid());
  expect(waiter).toBe(after.workerPid);

  expect((await box.json('down')).value).toEqual({
    serverPid: after.serverPid,
    workerPids: [after.workerPid],
    halted: [],
  });
});
