// How time, memory and `wave status` grow with a wave's rows, and with the waves before it.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { openProject } from '../../../dist/adapters/project/project.js';
import { startWorkflow } from '../../../dist/client/start/admission.js';
import { isArchived } from '../../../dist/history/archive/archive.js';
import { readWave } from '../../../dist/history/journals/spine.js';
import { runningServer, targetOf } from '../../../dist/worker/server/server.js';
import { withClient } from '../../../dist/worker/server/target.js';
import { median, runWave, say, seconds, withProject } from './harness.mjs';

const withServer = async (home, use) => withClient(targetOf(await runningServer(home), home), use);

export const longestHistory = (home) =>
  withServer(home, async ({ workflow }) => {
    let longest = 0;
    for await (const { workflowId, runId } of workflow.list())
      longest = Math.max(longest, (await workflow.getHandle(workflowId, runId).describe()).historyLength);
    return longest;
  });

/** The most that the process has had resident, from Linux's /proc. */
const peakMegabytes = (pid) =>
  Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
const childrenOf = (pid) => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];

async function scale({ rows: most = 500 }) {
  const perRow = [];
  for (const rows of [Math.ceil(most / 10), most]) {
    await withProject({ rows }, async (wave, _, home) => {
      const { serverPid, workerPid } = JSON.parse(wave('up', '--json').stdout);
      perRow.push(runWave(wave) / rows);
      say(`${rows} rows: time per row`, `${perRow.at(-1).toFixed(3)} s`);
      const helpers = childrenOf(workerPid).reduce((sum, pid) => sum + peakMegabytes(pid), 0);
      const peaks = [peakMegabytes(serverPid), peakMegabytes(workerPid), helpers].map(Math.round);
      say(`${rows} rows: peaks of server, Temporal worker, helpers`, `${peaks.join(' + ')} MB`);
      say(`${rows} rows: longest history`, `${await longestHistory(home)} events`);
    });
  }
  say('Time per row, the larger wave over the smaller', (perRow[1] / perRow[0]).toFixed(2));
}

/** Starts and closes copies of the draft `old`, several at a time, which the commands cannot. */
async function closeCopies(client, root, count) {
  const { wave, title, plan } = await readWave(client, (await openProject(root)).name, 'old');
  async function closeOne(_, index) {
    const identity = { ...wave, name: `old-${index}` };
    await startWorkflow(
      client,
      'wave',
      identity,
      { title, rows: plan.rows },
      { wave: identity, title, plan, settings: null },
    );
    const handle = client.workflow.getHandle(`${wave.project}/${identity.name}`);
    await handle.signal('control', { action: 'cancel' });
    while (!isArchived(root, identity.name)) {
      await sleep(500);
      await handle.signal('control', { action: 'close' }).catch(() => {});
    }
  }
  await pMap(Array.from({ length: count }), closeOne, { concurrency: 6 });
}

function status({ rows = 200, waves = 1000 }) {
  const files = {
    'OLD.md':
      '| id | Waits on | state |\n|---|---|---|\n| A | - | not started |\n\n## A: Old\n\nOwns: `a`\n\n- [ ] Done\n',
  };
  return withProject({ rows, files }, async (wave, root, home) => {
    const timeStatus = () => seconds(median(9, () => wave('status').seconds));
    process.env.WAVE_HOME = home;
    runWave(wave);
    say(`wave status, ${rows} rows`, timeStatus());
    wave('create', 'OLD.md', '--name', 'old');
    await withServer(home, (client) => closeCopies(client, root, waves - 1));
    wave('cancel', 'old');
    wave('close', 'old');
    say(`The same, after ${waves} closed waves`, timeStatus());
  });
}

export const SIZE = { scale, status };
