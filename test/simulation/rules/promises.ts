// Rule 4. What `status` and the page call ready does land on `wave land`.

import type { Happening } from '../chronicle.js';
import type { World } from '../world.js';

/** What a person can do after a yes, and still expect the landing. */
const HARMLESS = [
  ...['landAll', 'land', 'landFromPage', 'openPage', 'replyLand', 'approveOnForge', 'pushToMain', 'add', 'saveLate'],
  ...['pause', 'resume', 'restartWorker', 'carryOver', 'delayCi', 'finishCi', 'tidyCheckout'],
];

/** What Wave may learn of only when it tries to land. */
const HIDDEN = ['committed', 'retargeted', 'pr-closed', 'ci-failed', 'changes-requested', 'commented'];

/** An adaptation is reviewed, and so can raise these again. */
const QUESTIONS = ['public-api-approval-required', 'review-unreliable', 'protected-change', 'landing-failed'];

function isExcused({ chronicle, cast }: World, yes: Happening, { at, status }: Happening) {
  const between = (kinds: string | string[], from: number) =>
    chronicle.all(kinds).filter((one) => one.at > from && one.at < at);
  const restedAt = chronicle.all('moment').findLast((one) => one.name === 'rest' && one.at < yes.at)?.at ?? 0;
  // A push is noticed only at a landing, and CI only now and then.
  const isDisturbed =
    between(HIDDEN, restedAt).length || between(['committed', 'ci-failed', 'retargeted'], 0).some(({ row }) => row);
  const checkout = chronicle.all('action').findLast(({ name, at }) => /Checkout/.test(name) && at < yes.at);
  const asksAgain =
    between('worked', restedAt).some(({ adapts }) => adapts) &&
    status.rows.some(({ stop }) => QUESTIONS.includes(stop?.reason));
  const lacksApproval =
    cast.protects &&
    status.rows.some(({ id, pr }) => pr && !between('approved-on-forge', 0).some(({ row }) => row === id));
  return (
    isDisturbed ||
    asksAgain ||
    lacksApproval ||
    (checkout && checkout.name !== 'tidyCheckout') ||
    between('action', restedAt).some(({ name }) => !HARMLESS.includes(name))
  );
}

export function* promises(world: World) {
  const { chronicle } = world;
  const rests = chronicle.all('at-rest');
  for (const yes of chronicle.all('yes').filter(({ isPromised }) => isPromised)) {
    const rest = rests.find(({ at }) => at > yes.at);
    const row = rest?.status.rows.find(({ id }) => id === yes.row);
    if (row && row.state !== 'landed' && !isExcused(world, yes, rest))
      yield [
        `${yes.via}-did-not-land`,
        `${row.id} was called ready, and did not land: ${row.stop?.question ?? row.landing?.why ?? row.held}`,
      ];
  }
  for (const { id, landing } of rests.flatMap(({ status }) => status.rows))
    if (landing?.is === 'clear') yield ['clear-at-rest', `${id} is said to be landing, and the wave has settled.`];
}
