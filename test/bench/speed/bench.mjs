// `npm run bench [-- PART… --rows N --seconds N --waves N]`. docs/speed.md has the method and the figures.
import { rmSync } from 'node:fs';
import { loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { CHECKOUTS } from './checkouts.mjs';
import { commits } from './commits.mjs';
import { cpuSeconds } from './cpu.mjs';
import { builds, fresh, median, runWave, say, scratch, seconds, withProject } from './harness.mjs';
import { LANDING } from './landing.mjs';
import { hasPeer, timePeer } from './peer.mjs';
import { CLI, timed } from './project.mjs';
import { sandbox } from './sandbox.mjs';
import { longestHistory, SIZE } from './size.mjs';

const warmRun = (options) => withProject(options, (wave) => wave('up') && runWave(wave));

/** Each measure's median of three. They take turns, so that a slow spell of the machine falls on all alike. */
async function mediansOf(measures) {
  const runs = measures.map(([name, measure]) => ({ name, measure, times: [] }));
  for (const { measure, times } of [...runs, ...runs, ...runs]) times.push(await measure());
  return Object.fromEntries(runs.map(({ name, times }) => [name, times.sort((a, b) => a - b)[1]]));
}

const PARTS = {
  async peer(size) {
    if (!hasPeer) say('The peer', 'WAVE_PEER is not set');
    for (const rows of size.rows ? [size.rows] : [8, 32]) {
      const ours = (await builds()).map(([build, cli]) => [build, () => warmRun({ rows, cli })]);
      const { peer, ...times } = await mediansOf(hasPeer ? [['peer', () => timePeer(fresh(), rows)], ...ours] : ours);
      if (peer) say(`${rows} rows: the peer`, seconds(peer));
      for (const [build, took] of Object.entries(times))
        say(`${rows} rows: ${build}`, `${seconds(took)}${peer ? `; ${(took / peer).toFixed(2)} of the peer` : ''}`);
    }
    say('8 rows, with the service to start', seconds(await withProject({ rows: 8 }, runWave)));
  },

  commits,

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
    for (const [build, cli] of await builds()) {
      const took = await warmRun({ rows: 6, cli, before: 'sleep 5', waitsOn: (index) => index - 2 });
      say(`30 s of agents on the critical path: ${build}`, `${seconds(took)}; ratio ${(took / 30).toFixed(2)}`);
    }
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

  ...SIZE,
  ...LANDING,
  ...CHECKOUTS,
  sandbox,
};

try {
  const options = { rows: { type: 'string' }, seconds: { type: 'string' }, waves: { type: 'string' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const size = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Number(value)]));
  if (!Object.values(size).every((value) => Number.isInteger(value) && value > 1))
    throw new Error('--rows, --seconds and --waves take a whole number above 1.');
  if (!positionals.every((name) => Object.hasOwn(PARTS, name)))
    throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
  say('Load before', loadavg()[0].toFixed(1));
  for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[name](size);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
