// `npm run bench [-- PART… --rows N --seconds N]`. docs/speed.md has the method and the figures.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { Client, Connection } from '@temporalio/client';
import { runningServer } from '../../../dist/worker/server/server.js';
import { CHECKOUTS } from './checkouts.mjs';
import { cpuSeconds } from './cpu.mjs';
import { fresh, median, releasedCli, say, scratch, seconds, withProject } from './harness.mjs';
import { LANDING } from './landing.mjs';
import { hasPeer, timePeer } from './peer.mjs';
import { CLI, timed } from './project.mjs';
import { sandbox } from './sandbox.mjs';

function runWave(wave) {
  const { seconds, stdout } = wave('start', 'PLAN.md', '--name', 'w', '--yes', '--json');
  if (!JSON.parse(stdout).rows.every(({ state }) => state === 'pr-created')) throw new Error('A row has no PR.');
  return seconds;
}

const warmRun = (options) => withProject(options, (wave) => wave('up') && runWave(wave));

/** Each project's median of three. They take turns, so that a slow spell of the machine falls on all alike. */
async function mediansOf(projects) {
  const runs = Object.entries(projects).map(([name, options]) => ({ name, options, times: [] }));
  for (const { options, times } of [...runs, ...runs, ...runs]) times.push(await warmRun(options));
  return Object.fromEntries(runs.map(({ name, times }) => [name, times.sort((a, b) => a - b)[1]]));
}

const megabytesOf = (...pids) =>
  execFileSync('ps', ['-o', 'rss=', '-p', pids.join()], { encoding: 'utf8' })
    .trim()
    .split(/\s+/)
    .reduce((sum, size) => sum + size / 1024, 0);

async function longestHistory(home) {
  const connection = await Connection.connect({ address: (await runningServer(home)).address });
  const { workflow } = new Client({ connection });
  let longest = 0;
  for await (const { workflowId, runId } of workflow.list())
    longest = Math.max(longest, (await workflow.getHandle(workflowId, runId).describe()).historyLength);
  await connection.close();
  return longest;
}

const PARTS = {
  async peer(size) {
    const cli = await releasedCli();
    for (const rows of size.rows ? [size.rows] : [8, 32]) {
      const times = await mediansOf({
        released: { rows, cli },
        'this build': { rows },
      });
      const theirs = hasPeer && median(3, () => timePeer(fresh(), rows));
      say(`${rows} rows: the peer`, theirs ? seconds(theirs) : 'WAVE_PEER is not set');
      for (const [build, took] of Object.entries(times)) {
        const ratio = theirs ? `; ${(took / theirs).toFixed(2)} of the peer` : '';
        say(`${rows} rows: ${build}`, `${seconds(took)}; ${(took / times.released).toFixed(2)} of released${ratio}`);
      }
    }
    say('8 rows, cold start', seconds(await withProject({ rows: 8 }, runWave)));
  },

  async scale() {
    const perRow = {};
    for (const rows of [20, 32, 200]) {
      await withProject({ rows }, async (wave, _, home) => {
        const { serverPid, workerPid } = JSON.parse(wave('up', '--json').stdout);
        perRow[rows] = runWave(wave) / rows;
        say(`${rows} rows: time per row`, `${perRow[rows].toFixed(3)} s`);
        say(
          `${rows} rows: server and Temporal worker`,
          `${megabytesOf(serverPid).toFixed(0)} + ${megabytesOf(workerPid).toFixed(0)} MB`,
        );
        say(`${rows} rows: longest history`, `${await longestHistory(home)} events`);
        say(`${rows} rows: wave status`, seconds(median(5, () => wave('status', 'w').seconds)));
      });
    }
    say('Time per row, 200 over 20', (perRow[200] / perRow[20]).toFixed(2));
  },

  cpu: () =>
    withProject({ rows: 32 }, (wave) => {
      const service = JSON.parse(wave('up', '--json').stdout);
      const before = cpuSeconds(service);
      say('32 rows: time per row', `${(runWave(wave) / 32).toFixed(3)} s`);
      for (const [part, used] of Object.entries(cpuSeconds(service)))
        say(`CPU per row: ${part}`, `${((used - before[part]) / 32).toFixed(3)} s`);
    }),

  async path() {
    // Two chains of three rows, each with a Worker and a Reviewer of five seconds.
    const took = await warmRun({ rows: 6, before: 'sleep 5', waitsOn: (index) => index - 2 });
    say('30 s of agents on the critical path', `${seconds(took)}; ratio ${(took / 30).toFixed(2)}`);
  },

  async commands() {
    const [bare, help] = [
      ['-e', ''],
      [CLI, '--help'],
    ].map((args) => median(21, () => timed(process.execPath, args).seconds));
    say('wave --help', `${help.toFixed(3)} s; ${(help / bare).toFixed(1)} times a bare node`);
    const files = Object.fromEntries(
      Array.from({ length: 50_000 }, (_, index) => [`src/${index % 500}/${index}.js`, '']),
    );
    await withProject({ rows: 500, files, owns: (_, index) => `src/${index}/**/*.js` }, (wave) =>
      say('wave plan: 500 rows, 50,000 files', seconds(median(3, () => wave('plan', 'PLAN.md').seconds))),
    );
  },

  campaign: () =>
    withProject({ rows: 50, waitsOn: (index) => index - 1 }, async (wave, _, home) => {
      wave('up');
      const { seconds: took, stdout } = wave('autonomous', 'PLAN.md', '--yes', '--json');
      say(
        `A campaign of ${JSON.parse(stdout).series.waves.length} waves`,
        `${seconds(took)}; longest history ${await longestHistory(home)} events`,
      );
    }),

  ...LANDING,
  ...CHECKOUTS,
  sandbox,
};

try {
  const options = { rows: { type: 'string' }, seconds: { type: 'string' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const size = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Number(value)]));
  if (!Object.values(size).every((value) => Number.isInteger(value) && value > 1))
    throw new Error('--rows and --seconds take a whole number above 1.');
  if (!positionals.every((name) => Object.hasOwn(PARTS, name)))
    throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
  say('Load before', loadavg()[0].toFixed(1));
  for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[name](size);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
