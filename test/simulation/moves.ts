// A run is a list of fast-check commands: "until runReviewer A" brings a moment, and "tell A" is what someone does then.

import type fc from 'fast-check';
import { ACTIONS, isLive, perform, weightOf } from './actions.js';
import type { Dice } from './dice.js';
import { QUEUE_MOMENTS, ROW_MOMENTS, reach } from './moments.js';
import type { World } from './world.js';

export function moveOf(text: string): fc.AsyncCommand<World, World> {
  const [name, ...rest] = text.split(' ');
  if (name !== 'until' && !ACTIONS[name]) throw new Error(`"${text}" is no move.`);
  return {
    check: (world) =>
      name === 'until' ? rest[0] !== 'heard' || world.forge !== null : weightOf(world, name, rest[0]) > 0,
    run: (world) => (name === 'until' ? reach(world, rest[0], rest[1]) : perform(world, name, rest[0])),
    toString: () => text,
  };
}

/** Each seed leaves out half of the actions, and so goes deeper with the rest, except where one is as tempting as this. */
const TEMPTING = 5;

const SETS_TO_WORK = [
  'tell',
  'revise',
  'retry',
  'retryWithPlaceholder',
  'reReview',
  'handBack',
  'replyTell',
  'approve',
];
const SETS_LANDING = ['landAll', 'land', 'landFromPage', 'replyLand'];

/** A moment that is likely to come after that move. */
function nextMoment(world: World, dice: Dice, last: string) {
  const { cast, status, forge, chronicle } = world;
  const [action, target] = last.split(' ');
  const working = status.rows
    .filter(
      (row) =>
        (isLive(row) && !row.stop && (row.state !== 'pr-created' || row.active)) ||
        (row.id === target && SETS_TO_WORK.includes(action)),
    )
    .map(({ id }) => id)
    .concat(action === 'add' ? ['D'] : []);
  const isLanding = cast.lands || SETS_LANDING.includes(action) || status.rows.some(({ step }) => step === 'land');
  const mayClash = Object.values(cast.rows).some(({ shares, breaks, later }) => (shares || breaks) && !later);
  const willAdapt = mayClash && (working.length > 0 || !chronicle.all('worked').some(({ adapts }) => adapts));
  const spread = (moments: string[], weight: number) =>
    moments.map((moment): [string, number] => [moment, weight / moments.length]);
  const onHost = (moments: string[]) =>
    moments.filter((moment) => forge || !['awaitCi', 'openPullRequest'].includes(moment));
  return dice.weighted([
    ['rest', 3],
    ['heard', forge && /reply|Line|Pr|Changes|retarget/.test(action) ? 2 : 0],
    ...spread(
      working.flatMap((id) => onHost(ROW_MOMENTS).map((moment) => `${moment} ${id}`)),
      3,
    ),
    ['adapt', willAdapt ? 0.7 : 0],
    ['adaptWorker', willAdapt ? 3 : 0],
    ['resetBranch', status.rows.some(({ adaptedOn }) => adaptedOn.includes(target)) ? 2 : 0],
    ...spread(onHost(QUEUE_MOMENTS), isLanding ? 7 : 0),
    ['awaitCi', forge && isLanding ? 3 : 0],
    ...spread(QUEUE_MOMENTS.slice(0, 2), working.length ? 0.7 : 0),
  ]);
}

/** It favours the rows whose step is held, and the one that was last acted on. */
function nextAction(world: World, dice: Dice, favourites: string[], last: string) {
  const held = world.gates.held().flatMap(({ rows }) => rows);
  const heat = (id: string) => 0.7 + Number(held.includes(id)) + Number(last.endsWith(` ${id}`)) / 2;
  const choices = Object.entries(ACTIONS).flatMap(([name, { ofRow }]) =>
    (ofRow ? world.status.rows.map(({ id }) => id) : [undefined]).map((id): [string, number] => {
      const [move, weight] = [id ? `${name} ${id}` : name, weightOf(world, name, id)];
      const isChosen = weight >= TEMPTING || favourites.includes(name);
      return [move, Number(isChosen) * weight * (id ? heat(id) : 1) * (move === last ? 0.2 : 1)];
    }),
  );
  return dice.weighted(choices);
}

/** Each move is chosen only when the one before it has been made. */
export function* chooseMoves(world: World, dice: Dice) {
  const favourites = Object.keys(ACTIONS).filter((name) => dice.chance(0.5) || name === 'landAll');
  let last = '';
  for (let left = dice.pick([3, 4, 5, 6]); left > 0 && world.status.rows.some(isLive); left--) {
    const staysStill = last && dice.chance(0.15);
    yield staysStill ? 'until now' : `until ${nextMoment(world, dice, last)}`;
    if (!world.status.rows.some(isLive)) return;
    last = nextAction(world, dice, favourites, last);
    yield last;
  }
}
