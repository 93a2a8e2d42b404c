// `npm run chaos`, in three parts:
//
//   kills    seeded SIGKILLs go in turn to the Temporal worker, the server, the CLI, an agent, and every process at once
//   writes   of each kind of write to GitHub, the first loses its response, and the second is followed by a kill
//   times    how long a recovery and a cancel take
//
// The seed fixes the plan of kills but not the machine's timing, so a failure keeps its files and prints where.
// WAVE_DEBUG=1 prints every kill.
import { cpus, loadavg } from 'node:os';
import { expect, test } from 'vitest';
import { CLASHING_ROWS, nameOf, ROWS, type Scenario, TOLD_ROW } from './arena.js';
import { WRITES, type Write } from './forge.js';
import { TARGETS } from './killer.js';
import { runWave, undisturbedWave } from './rounds.js';
import { timeRecovery } from './timing.js';

const {
  CHAOS_SEED: seed = '1',
  CHAOS_KILLS = '500',
  CHAOS_TRIALS = '10',
  // A wave spends much of its time waiting for a death to be noticed.
  CHAOS_WAVES = '3',
  CHAOS_ONLY = '',
} = process.env;
const HOSTS = ['local', 'git', 'github'] as const;
const WITH_EVERYTHING: Scenario[] = HOSTS.map((host) => ({
  host,
  rows: { ...CLASHING_ROWS, ...TOLD_ROW },
  together: true,
  sandbox: true,
  steered: true,
}));
const PLAIN: Scenario[] = HOSTS.map((host) => ({ host, rows: { ...ROWS, ...TOLD_ROW }, steered: true }));
const SCENARIOS = [...WITH_EVERYTHING, ...PLAIN, ...WITH_EVERYTHING].filter((scenario) =>
  new RegExp(CHAOS_ONLY).test(nameOf(scenario)),
);
const KILLS_PER_WAVE = 30;
const QUEUE_STEPS = [['join'], ['bisect'], ['adapt'], ['merge'], ['commitRecord', 'finishLocally', 'clearAway']];

const say = (line: string) => process.stdout.write(`${line}\n`);
const machine = () => `${cpus().length} cores, load ${loadavg()[1].toFixed(1)}`;

test('kills', async () => {
  const baselines = new Map<Scenario, ReturnType<typeof undisturbedWave>>();
  const waves: Awaited<ReturnType<typeof runWave>>[] = [];
  const faults: Error[] = [];
  const kills = () => waves.flatMap((wave) => wave.kills);
  let [begun, withEverything] = [0, 0];
  const runWaves = async () => {
    while (kills().length < Number(CHAOS_KILLS) && !faults.length) {
      const number = ++begun;
      const scenario = SCENARIOS[(number - 1) % SCENARIOS.length];
      const baseline = baselines.get(scenario) ?? undisturbedWave(scenario);
      baselines.set(scenario, baseline);
      const { outcome, length } = await baseline;
      const random = { seed: `${seed}-${number}`, kills: KILLS_PER_WAVE, length };
      const wave = await runWave(scenario, {
        failing: 'every call',
        random,
        aimedAt: scenario.together ? QUEUE_STEPS : [],
        expected: outcome,
      });
      waves.push(wave);
      if (WITH_EVERYTHING.includes(scenario)) withEverything += wave.kills.length;
      say(`Wave ${number} (${nameOf(scenario)}) ended well after ${wave.kills.length} kills`);
      if (process.env.WAVE_DEBUG) say(wave.diary);
    }
  };
  const report = (error: Error) => {
    faults.push(error);
    say(`A wave failed, so no more are begun: ${error.message}`);
  };
  await Promise.all(Array.from({ length: Number(CHAOS_WAVES) }, () => runWaves().catch(report)));
  if (faults.length) throw new AggregateError(faults);

  const failed = waves.flatMap((wave) => wave.failed);
  const total = (key: string) => waves.reduce((sum, wave) => sum + wave[key], 0);
  const byTarget = TARGETS.map((target) => `${target} ${kills().filter((killed) => killed === target).length}`);
  say(`Seed ${seed}: ${waves.length} waves, ${kills().length} kills (${byTarget.join(', ')}); ${machine()}`);
  say(`Kills in waves with one landing of all rows, the sandbox, tell and add: ${withEverything}`);
  const during = waves.flatMap((wave) => wave.killedDuring);
  const byStep = ['checkTrain', ...QUEUE_STEPS.flat()].map(
    (step) => `${step} ${during.filter((type) => type === step).length}`,
  );
  say(`Kills by the queue's step that had last begun: ${byStep.join(', ')}`);
  say(`Activities failed after their side effect: ${failed.length}, of ${new Set(failed).size} types`);
  say(`Killed agents started again: ${total('agentsRestarted')}`);
  say(`Commands that lost their service, and were typed again: ${total('commandsFailed')}`);
});

test('writes', async () => {
  const scenario: Scenario = { host: 'github', rows: ROWS };
  const writes = Object.keys(WRITES) as Write[];
  const [calm, wave] = await Promise.all([undisturbedWave(scenario), runWave(scenario, { failing: 'none', writes })]);
  // A row rightly reports a lost response.
  for (const row of wave.outcome.rows ?? [])
    row.notices = row.notices.filter((text) => !text.includes('cannot be reached'));
  expect(wave.outcome, wave.diary).toEqual(calm.outcome);
  expect(wave.upset.sort()).toEqual([...writes, ...writes].sort());
  say(`A lost response and a kill after each of ${writes.length} kinds of write left one of each`);
});

test('times', async () => {
  const trials = [];
  for (let number = 1; number <= Number(CHAOS_TRIALS); number++) trials.push(await timeRecovery(`${seed}-${number}`));
  for (const [name, limit] of Object.entries({ recovery: 10, cancel: 5 })) {
    const times = trials.map((trial) => trial[name]).sort((a, b) => a - b);
    const [median, longest] = [times[times.length >> 1], times.at(-1)];
    say(`${name}: median ${median.toFixed(1)} s, longest ${longest.toFixed(1)} s of ${times.length}; ${machine()}`);
    expect.soft(longest, name).toBeLessThan(limit);
  }
});
