import fc from 'fast-check';
import { castOf, type Host } from './cast.js';
import { diceOf } from './dice.js';
import { end } from './ending.js';
import { Unsettled } from './moments.js';
import { chooseMoves, moveOf } from './moves.js';
import { agreed } from './rules/agreed.js';
import { causes } from './rules/causes.js';
import { closed } from './rules/closed.js';
import { kept } from './rules/kept.js';
import { promises } from './rules/promises.js';
import { receipts } from './rules/receipts.js';
import { storyOf } from './story.js';
import { createWorld, WAVE, type World } from './world.js';

const RULES = [agreed, receipts, kept, promises, causes, closed];

export type Run = Awaited<ReturnType<typeof simulate>>;

async function play(world: World, moves: Iterable<string>, made: string[]) {
  const flags = ['--name', WAVE, '--yes', '--detach', ...(world.cast.lands ? ['--land'] : [])];
  world.gates.close();
  const { isTaken, printed } = await world.wave('start', 'PLAN.md', ...flags);
  if (!isTaken) throw new Error(printed.error);
  world.status = printed;
  for (const move of moves) {
    made.push(move);
    await fc.asyncModelRun(() => ({ model: world, real: world }), [moveOf(move)]);
  }
  await end(world);
}

/** Plays one seed, with the moves that it chooses or with the given ones. `broken` has a message for each kind of breach. */
export async function simulate(host: Host, seed: number, given?: string[]) {
  const dice = diceOf(seed);
  const cast = castOf(dice, host);
  const world = await createWorld(cast);
  const moves: string[] = [];
  const broken: Record<string, string> = {};
  try {
    await play(world, given ?? chooseMoves(world, dice), moves);
    for (const [index, rule] of RULES.entries())
      for await (const [kind, message] of rule(world)) broken[`${index + 1}/${kind}`] ??= message;
  } catch (error) {
    if (error instanceof Unsettled) {
      broken['5/unsettled'] = error.message;
      await world.look();
    } else broken.error = error.stack;
  } finally {
    await world.dispose();
  }
  const { all } = world.chronicle;
  const endedAt = all('ending')[0]?.at ?? Infinity;
  const stops = all('looked').flatMap(({ status }) =>
    status.rows.flatMap(({ id, stop }) => (stop ? `${id} ${stop.reason}` : [])),
  );
  const reached = {
    actions: all('action')
      .filter(({ at }) => at < endedAt)
      .map(({ name }) => name),
    moments: all('moment')
      .filter(({ at }) => at < endedAt)
      .map(({ name }) => name),
    stops: [...new Set(stops)].map((stop) => stop.split(' ')[1]),
    ends:
      world.status?.rows.map(({ state, stop, nothingToDo }) =>
        stop ? 'stopped' : [nothingToDo?.kind, state].filter(Boolean).join(' '),
      ) ?? [],
  };
  return { host, seed, cast, moves, broken, reached, story: storyOf(world.chronicle) };
}

/** The shortest run that breaks the same rule in the same way, within that many tries. */
export async function shrink(failed: Run, kind: string, tries: number) {
  let [shortest, left] = [failed, tries];
  // An action stays with its moment.
  const turns = failed.moves.join('\n').split(/\n(?=until)/);
  const holds = fc.asyncProperty(fc.subarray(turns), async (some) => {
    if (some.length === turns.length) return false;
    if (left-- <= 0) return true;
    const run = await simulate(
      failed.host,
      failed.seed,
      some.flatMap((turn) => turn.split('\n')),
    );
    if (run.broken[kind]) shortest = run;
    return !run.broken[kind];
  });
  await fc.check(holds, { examples: [[turns]], numRuns: 1 });
  return shortest;
}
