// How every run ends: people put things in order, answer what is asked, and land all that they can.

import { isDelivered, perform, weightOf } from './actions.js';
import { reach } from './moments.js';
import { WAVE, type World } from './world.js';

/** The watchers look at a PR whose CI runs only once in four rounds. */
const rest = (world: World) => reach(world, 'rest', undefined, world.chronicle.all(['ci-failed']).length ? 5 : 2);

/** Does each of these where it applies, and lets the wave come to rest. */
async function doAll(world: World, moves: [string, string?][]) {
  const possible = moves.filter(([name, id]) => weightOf(world, name, id) > 0);
  for (const [name, id] of possible) await perform(world, name, id);
  if (possible.length) await rest(world);
}

/** A Worker's question needs words. Any other stop gets the first answer that it offers. */
function answerTo({ id, stop, hold }): [string, string][] {
  const action = {
    answer: 'tell',
    rule: 'tell',
    take: 'handBack',
    're-review': 'reReview',
    approve: 'approve',
    retry: 'retry',
  }[stop?.options[0] ?? (hold?.on === 'human' ? 'approve' : '')];
  return action ? [[action, id]] : [];
}

const unapproved = ({ cast, status, chronicle }: World) =>
  status.rows.filter(({ id }) => cast.protects && !chronicle.all('approved-on-forge', id).length);

const landAll = (world: World) => doAll(world, world.status.rows.some(isDelivered) ? [['landAll']] : []);

export async function end(world: World) {
  const { chronicle } = world;
  const rows = () => world.status.rows;
  chronicle.note({ is: 'ending' });
  // What a busy checkout does to a landing is seen first.
  if (world.desk.checkout !== 'clean') {
    await rest(world);
    await landAll(world);
  }
  for (const name of ['tidyCheckout', 'resume', 'finishCi']) if (weightOf(world, name)) await perform(world, name);
  await rest(world);
  chronicle.note({ is: 'at-rest', status: world.status });

  for (let round = 0; round < 2; round++) await doAll(world, rows().flatMap(answerTo));
  await landAll(world);
  await doAll(
    world,
    unapproved(world).map(({ id }) => ['approveOnForge', id]),
  );
  chronicle.note({ is: 'at-rest', status: world.status });

  // Closing removes branches and refs, which matters only if one may hold a person's commit.
  if (!chronicle.all('committed').some(({ row }) => row)) return;
  await doAll(
    world,
    rows().map(({ id }) => ['park', id]),
  );
  await world.wave('dispose', WAVE, '--all', 'resolved-in-slice');
  world.gates.open(() => true);
  await world.wave('close', WAVE);
}
