import type { Judged, Refusal } from '../../activities/types.js';
import { agreedAt } from '../../domain/wave/landing/clearance.js';
import type { QueueGrant } from '../../domain/wave/landing/manifest.js';
import { type Car, type Rider, withAllBeneath } from '../../domain/wave/landing/train.js';
import { answerBlame, findBlame } from './checking.js';
import { couple, lookAtDefaultBranch, passengerOf, sendBackOthers } from './joining.js';
import { grant, obstruct, type QueueRun, release } from './queue-run.js';

// Takes one batch up to its merge: join, check, wait for CI, board. Until they board, its rows take any decision.

/** How often a landing starts over because something changed under it. */
const MOST_TRIES = 10;

export const wantedOf = (queue: QueueRun, train: Rider[]): Rider[] =>
  withAllBeneath(train.filter((rider) => rider.wanted && !queue.isStuck(rider)));

export const judgedOf = (rider: Rider): Judged => ({
  ...passengerOf(rider),
  candidate: rider.candidate,
  observed: rider.observed,
});

/** One stop stands for the batch, and its `retry` starts all of it again. */
export function giveUp(queue: QueueRun, [first, ...others]: Rider[], cause: string): QueueGrant[] {
  for (const { row } of others) queue.memory.stuck.set(row, null);
  queue.show(null);
  return first ? [obstruct(first, { kind: 'failed', cause }), ...release(others)] : [];
}

/** Counts a try that came to nothing, by default since the default branch moved. Returns the batch's stop after too many. */
export function countTry(queue: QueueRun, batch: Rider[], why?: string): QueueGrant[] | null {
  const { tries } = queue.memory;
  const { base, config } = queue.terms;
  const row = batch[0]?.row ?? '';
  const count = (tries.get(row) ?? 0) + 1;
  tries.set(row, count);
  if (count < MOST_TRIES) return null;
  if (why) return giveUp(queue, batch, `It could not land in ${MOST_TRIES} tries. ${why}`);
  const advice =
    config.verify.whenMoved === 'land'
      ? 'verify.whenMoved is "land", but the new commits touch the same files.'
      : 'To land over commits that touch none of its files, set verify.whenMoved to "land" and retry.';
  return giveUp(queue, batch, `${base} moved during each of ${MOST_TRIES} tries to land. ${advice}`);
}

/** A row that the forge or its people hold stays delivered, and keeps its yes. */
export function answerHindrance(rider: Rider, obstacle: Refusal): QueueGrant {
  if (obstacle.kind !== 'held') return obstruct(rider, obstacle);
  return grant(rider, { for: 'release', held: { ...obstacle.hold, under: agreedAt(rider.candidate) ?? undefined } });
}

/** What keeps each car from being merged, as far as its branch and its PR show. */
async function findObstacles(queue: QueueRun, cars: Car[], awaitCi: boolean): Promise<QueueGrant[]> {
  const riders = cars.map(({ rider }) => rider);
  const job = queue.job();
  if (awaitCi) queue.show({ state: 'awaiting-ci', rows: riders.map(({ row }) => row) });
  const found = await queue.whileUnchanged(riders, () =>
    awaitCi
      ? queue.call('Wait for CI', (a) =>
          a.awaitCi({ job, attempt: queue.terms.attempt, passengers: riders.map(judgedOf) }),
        )
      : queue.call('Look at their branches', (a) => a.findMovedHeads({ job, passengers: riders.map(passengerOf) })),
  );
  return riders.flatMap((rider) =>
    found.filter(({ row }) => row === rider.row).map(({ obstacle }) => answerHindrance(rider, obstacle)),
  );
}

/** Null means that it is worth another try at once. */
async function tryBatch(queue: QueueRun, wanted: Rider[]): Promise<QueueGrant[] | null> {
  const { terms } = queue;
  const coupled = await couple(queue, wanted);
  const sentBack = await sendBackOthers(queue, coupled);
  const [first] = coupled.cars;
  if (sentBack.length || !first) return sentBack;
  if (first.needsPush) return countTry(queue, wanted) ?? [grant(first.rider, { for: 'restack' })];

  // A push is a new commit with CI of its own, so the batch ends before it.
  const end = coupled.cars.findIndex(({ needsPush }) => needsPush);
  const cars = coupled.cars.slice(0, Math.min(end < 0 ? Infinity : end, terms.batch ?? Infinity));
  const moved = await findObstacles(queue, cars, false);
  if (moved.length) return moved;
  const blame = await findBlame(queue, cars);
  if (blame) {
    const grants = answerBlame(queue, cars, blame);
    if (grants.length) return grants;
    queue.memory.staysBlocked = true;
    // A later row may mend the default branch.
    for (const { rider } of cars) queue.memory.stuck.set(rider.row, queue.tip);
    return null;
  }
  const objections = terms.forge ? await findObstacles(queue, cars, true) : [];
  if (objections.length) return objections;
  const look = { job: queue.job(), upstream: [] };
  // The merge would find the same, but only after every row had boarded.
  if (terms.config.verify.whenMoved !== 'land') {
    const { tip } = await queue.call('Look at the default branch', (a) => a.lookAtDefaultBranch(look));
    if (tip !== queue.tip) return countTry(queue, wanted);
  }
  // A row that takes a decision from a reply has changed, and so does not board.
  const { replies } = terms;
  if (replies) await queue.call('Read the latest replies', (a) => a.hearReplies(queue.job().ref.wave, replies));
  queue.memory.cleared = cars;
  return cars.map(({ rider }) => grant(rider, { for: 'land' }));
}

export async function landNextBatch(queue: QueueRun, train: Rider[]): Promise<QueueGrant[]> {
  for (let wanted = wantedOf(queue, train); wanted.length; wanted = wantedOf(queue, train)) {
    const grants = await tryBatch(queue, wanted);
    if (grants) return grants;
    const overtaken = await lookAtDefaultBranch(queue);
    if (overtaken.length) return overtaken;
  }
  return [];
}
