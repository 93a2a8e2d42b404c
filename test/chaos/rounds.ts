import { cpSync, lstatSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { type Arena, createArena, type Failing, nameOf, type Scenario } from './arena.js';
import { expectNothingLost, outcomeOf } from './audit.js';
import { upsetWrites, type Write } from './forge.js';
import { killAtRandom, killInSteps } from './killer.js';
import { ADDED_ROWS, operate } from './operator.js';

export interface Trouble {
  failing: Failing;
  /** `length` is the number of activities to spread the kills over. */
  random?: { seed: string; kills: number; length: number };
  /** One more kill for each entry, in the first activity of one of its types. */
  aimedAt?: string[][];
  writes?: Write[];
  /** The outcome that the wave must have all the same. */
  expected?: object;
}

/** The seed repeats the plan of kills but not the machine's timing, so a failure's files are worth keeping. */
function withEvidence(arena: Arena, error: Error) {
  const kept = mkdtempSync(join(tmpdir(), 'wave-chaos-'));
  const filter = (path: string) => !lstatSync(path).isFIFO() && !lstatSync(path).isSocket();
  cpSync(arena.scratch, kept, { recursive: true, verbatimSymlinks: true, filter });
  error.message += `\n${arena.diary.join('\n')}\nIts files are in ${kept}`;
  return error;
}

/** Runs a wave to its close, and fails if anything was lost, leaked or run twice. */
export async function runWave(scenario: Scenario, { failing, random, aimedAt = [], writes, expected }: Trouble) {
  const arena = await createArena(scenario, failing);
  arena.note(`${nameOf(scenario)}, seed ${random?.seed}`);
  const over = new AbortController();
  try {
    const upset = arena.github && writes ? upsetWrites(arena, arena.github, writes) : [];
    const killing =
      random &&
      Promise.all([killAtRandom(arena, random, over.signal), killInSteps(arena, random.seed, aimedAt, over.signal)]);
    await operate(arena).finally(() => over.abort());
    await killing;
    await expectNothingLost(arena);
    const outcome = await outcomeOf(arena);
    if (expected) expect(outcome).toEqual(expected);
    return {
      outcome,
      length: arena.progress(),
      kills: arena.kills.map(({ target }) => target),
      killedDuring: arena.kills.map(({ during }) => during),
      failed: arena.ledger('activities').flatMap(({ event, type }) => (event === 'failed' ? [type] : [])),
      upset,
      agentsRestarted: arena.ledger('agents').filter(({ event, number }) => event === 'started' && number > 1).length,
      commandsFailed: arena.commandsFailed,
      diary: arena.diary.join('\n'),
    };
  } catch (error) {
    throw withEvidence(arena, error);
  } finally {
    await arena.dispose();
  }
}

/** What a wave under fire is compared with. */
export async function undisturbedWave(scenario: Scenario) {
  const wave = await runWave(scenario, { failing: 'none' });
  const rows = Object.keys(scenario.rows).length + (scenario.steered ? ADDED_ROWS : 0);
  expect(
    wave.outcome.rows?.map(({ state }) => state),
    wave.diary,
  ).toEqual(Array(rows).fill('landed'));
  return wave;
}
