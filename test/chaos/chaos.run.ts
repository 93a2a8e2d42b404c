// `npm run chaos`. docs/failure-model.md describes it.
import { cpus, loadavg } from 'node:os';
import { expect, test } from 'vitest';
import { CLASHING_ROWS, ROWS, type Scenario } from './arena.js';
import { WRITES, type Write } from './forge.js';
import { TARGETS } from './killer.js';
import { runWave, undisturbedWave } from './rounds.js';
import { timeRecovery } from './timing.js';

const { CHAOS_SEED: seed = '1', CHAOS_KILLS = '200', CHAOS_TRIALS = '10' } = process.env;
const HOSTS = ['local', 'git', 'github'] as const;
const SCENARIOS: Scenario[] = [
  ...HOSTS.map((host) => ({ host, rows: CLASHING_ROWS, integrate: true })),
  ...HOSTS.map((host) => ({ host, rows: ROWS })),
];
const KILLS_PER_WAVE = 20;
/** A wave spends most of its time waiting for a death to be noticed. */
const WAVES_AT_ONCE = 3;

const say = (line: string) => process.stdout.write(`${line}\n`);
const machine = () => `${cpus().length} cores, load ${loadavg()[1].toFixed(1)}`;

test('kills', async () => {
  const baselines = new Map<Scenario, ReturnType<typeof undisturbedWave>>();
  const waves: Awaited<ReturnType<typeof runWave>>[] = [];
  const faults: Error[] = [];
  const kills = () => waves.flatMap((wave) => wave.kills);
  let begun = 0;
  const runWaves = async () => {
    while (kills().length < Number(CHAOS_KILLS) && !faults.length) {
      const number = ++begun;
      const scenario = SCENARIOS[(number - 1) % SCENARIOS.length];
      const baseline = baselines.get(scenario) ?? undisturbedWave(scenario);
      baselines.set(scenario, baseline);
      const { outcome, length } = await baseline;
      const random = { seed: `${seed}-${number}`, kills: KILLS_PER_WAVE, length };
      const wave = await runWave(scenario, { failing: 'every call', random });
      expect(wave.outcome, wave.diary).toEqual(outcome);
      waves.push(wave);
      say(
        `Wave ${number} (${scenario.host}${scenario.integrate ? ', integrate' : ''}) ended well after ${wave.kills.length} kills`,
      );
      if (process.env.WAVE_DEBUG) say(wave.diary);
    }
  };
  await Promise.all(Array.from({ length: WAVES_AT_ONCE }, () => runWaves().catch((error) => faults.push(error))));
  if (faults.length) throw new AggregateError(faults);

  const failed = waves.flatMap((wave) => wave.failed);
  const total = (key: string) => waves.reduce((sum, wave) => sum + wave[key], 0);
  const byTarget = TARGETS.map((target) => `${target} ${kills().filter((killed) => killed === target).length}`);
  say(`Seed ${seed}: ${waves.length} waves, ${kills().length} kills (${byTarget.join(', ')}); ${machine()}`);
  const during = waves.flatMap((wave) => wave.killedDuring);
  const byStep = ['join', 'checkTrain', 'bisect', 'adapt', 'merge', 'commitRecord'].map(
    (step) => `${step} ${during.filter((type) => type === step).length}`,
  );
  say(`Kills by the queue's step that had last begun: ${byStep.join(', ')}`);
  say(`Activities failed after their side effect: ${failed.length}, of ${new Set(failed).size} types`);
  say(`Killed agents started again: ${total('agentsRestarted')}`);
  say(`Commands that lost their server, and were typed again: ${total('commandsFailed')}`);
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
