import type { MergeResult } from '../../activities/types.js';
import type { QueueGrant } from '../../domain/landing/manifest.js';
import type { Car, Rider } from '../../domain/landing/train.js';
import { withAllBeneath } from '../../domain/landing/train.js';
import type { Landed } from '../../domain/row/delivery.js';
import { someFiles } from '../../domain/row/evidence.js';
import { causeOf } from '../common/activities.js';
import { answerBlame, findBlame } from './checking.js';
import { couple, lookAtDefaultBranch, passengerOf, sendBackOthers } from './joining.js';
import { grant, obstruct, type QueueRun } from './queue-run.js';

// Lands one batch: join, board, check, wait for CI, merge.

/** How often a landing starts over because the default branch moved under it. */
const MOST_TRIES = 10;

export const wantedOf = (queue: QueueRun, train: Rider[]): Rider[] =>
  withAllBeneath(train.filter((rider) => rider.wanted && !queue.isStuck(rider)));

/** One stop stands for the batch, and its `retry` starts all of it again. */
export function giveUp(queue: QueueRun, [first, ...others]: Rider[], cause: string): QueueGrant[] {
  for (const { row } of others) queue.memory.stuck.set(row, null);
  queue.show(null);
  // They are told at once, since a new run of the queue would not know that they still want to land.
  const released = others
    .filter(({ boarded }) => boarded)
    .map((rider) => grant(rider, { for: 'release', held: null, stillAsked: true }));
  return first ? [obstruct(first, { kind: 'failed', cause }), ...released] : [];
}

/** Counts a move of the default branch against the batch. Returns its stop, once there have been too many. */
function countMove(queue: QueueRun, batch: Rider[]): QueueGrant[] | null {
  const { tries } = queue.memory;
  const { base, config } = queue.terms;
  const row = batch[0]?.row ?? '';
  const count = (tries.get(row) ?? 0) + 1;
  tries.set(row, count);
  if (count < MOST_TRIES) return null;
  const advice =
    config.verify.whenMoved === 'land'
      ? 'verify.whenMoved is "land", but the new commits touch the same files.'
      : 'To land over commits that touch none of its files, set verify.whenMoved to "land" and retry.';
  return giveUp(queue, batch, `${base} moved during each of ${MOST_TRIES} tries to land. ${advice}`);
}

/** Null means that the default branch has moved. */
async function merge(queue: QueueRun, cars: Car[]): Promise<QueueGrant[] | null> {
  const { base, forge } = queue.terms;
  const checked = { onto: queue.tip, commit: cars.at(-1)?.commit ?? queue.tip };
  const grants: QueueGrant[] = [];
  let onto = queue.tip;
  let landed = 0;
  queue.show(null);

  // A forge merges one PR at a time. Elsewhere the whole batch is one move of the branch.
  for (const part of forge ? cars.map((car) => [car]) : [cars]) {
    const { rider, commit, tree } = part.at(-1) as Car;
    const request = {
      job: queue.job(),
      checked,
      onto,
      commit,
      tree,
      passengers: part.map((car) => passengerOf(car.rider)),
    };
    const merged = await queue
      .call(`Merge ${someFiles(part.map((car) => car.rider.row))}`, (a) => a.merge(request))
      .catch((error): MergeResult => {
        if (!landed) throw error;
        return { kind: 'obstructed', row: rider.row, obstacle: { kind: 'failed', cause: causeOf(error) } };
      });

    if (merged.kind === 'landed') {
      grants.push(
        ...part.map((car, index) => grant(car.rider, { for: 'landed', landed: merged.landed[index] as Landed })),
      );
      landed += part.length;
      onto = merged.landed.at(-1)?.commit ?? onto;
      if (merged.asChecked) queue.explained = onto;
      else queue.unchecked = `${someFiles(cars.map((car) => car.rider.row))} landed over other commits on ${base}.`;
      continue;
    }
    if (merged.kind === 'held') grants.push(grant(rider, { for: 'release', held: merged.why, stillAsked: false }));
    if (merged.kind === 'behind') grants.push(...(countMove(queue, [rider]) ?? [grant(rider, { for: 'restack' })]));
    for (const car of part)
      if (merged.kind === 'obstructed' && merged.row === car.rider.row)
        grants.push(obstruct(car.rider, merged.obstacle));
    const cause = merged.kind === 'stale' ? `${base} moved` : `${rider.row} was not merged`;
    if (landed) queue.unchecked = `Only ${landed} of a batch of ${cars.length} landed, since ${cause}.`;
    break;
  }
  return grants.length ? grants : null;
}

/** What keeps each car from being merged, as far as its branch and its PR show. */
async function findObstacles(queue: QueueRun, cars: Car[], awaitCi: boolean): Promise<QueueGrant[]> {
  const riders = cars.map(({ rider }) => rider);
  const over = queue.terms.overComments;
  const overriddenAt = ({ row }: Rider): number | null =>
    over && (!over.rows || over.rows.includes(row)) ? over.at : null;
  const passengers = riders.map((rider) => ({
    ...passengerOf(rider),
    observed: rider.observed,
    overriddenAt: overriddenAt(rider),
  }));
  const request = { job: queue.job(), attempt: queue.terms.attempt, passengers };
  if (awaitCi) queue.show({ state: 'awaiting-ci', rows: riders.map(({ row }) => row) });
  const found = await queue.whileUnchanged(riders, () =>
    awaitCi
      ? queue.call('Wait for CI', (a) => a.awaitCi(request))
      : queue.call('Look at their branches', (a) => a.findMovedHeads(request)),
  );
  return riders.flatMap((rider) =>
    found
      .filter(({ row }) => row === rider.row)
      .map(({ obstacle }) =>
        obstacle.kind === 'held'
          ? grant(rider, { for: 'release', held: obstacle.why, stillAsked: false })
          : obstruct(rider, obstacle),
      ),
  );
}

/** Null means that it is worth another try at once. */
async function tryBatch(queue: QueueRun, wanted: Rider[]): Promise<QueueGrant[] | null> {
  const { terms } = queue;
  const coupled = await couple(queue, wanted);
  const sentBack = await sendBackOthers(queue, coupled);
  const [first] = coupled.cars;
  if (sentBack.length || !first) return sentBack;
  if (first.needsPush) return countMove(queue, wanted) ?? [grant(first.rider, { for: 'restack' })];

  // A push is a new commit with CI of its own, so the batch ends before it.
  const end = coupled.cars.findIndex(({ needsPush }) => needsPush);
  const cars = coupled.cars.slice(0, Math.min(end < 0 ? Infinity : end, terms.batch ?? Infinity));
  const boarding = cars.filter(({ rider }) => !rider.boarded).map(({ rider }) => grant(rider, { for: 'land' }));
  if (boarding.length) return boarding;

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
  return (await merge(queue, cars)) ?? countMove(queue, wanted);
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
