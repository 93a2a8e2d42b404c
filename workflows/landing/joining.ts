import type { Joined, Passenger } from '../../activities/types.js';
import type { Landed } from '../../domain/row/delivery.js';
import { someFiles } from '../../domain/task/evidence.js';
import type { QueueGrant } from '../../domain/wave/landing/manifest.js';
import { beneath, type Car, fitOf, inTrainOrder, type Rider, withAllBeneath } from '../../domain/wave/landing/train.js';
import { grant, joinKey, obstruct, type QueueRun } from './queue-run.js';

// Builds the train, and sends back the rows that do not fit into it.

/** So that one request stays small. */
const JOINED_AT_ONCE = 50;

export interface Coupled {
  cars: Car[];
  /** The riders that did not join, each with the cars before it. */
  others: { rider: Rider; joined: Exclude<Joined, { kind: 'joined' }>; behind: Car[] }[];
}

export const passengerOf = ({ row, subject, branch, anchor, head, pr }: Rider): Passenger => ({
  row,
  subject,
  branch,
  anchor,
  head,
  pr,
});

/**
 * A person may have merged a PR that holds other rows, and the watcher not have seen it yet. After a squash git cannot
 * tell, and those rows would seem to conflict with their own change, or land a second time.
 */
async function findMergedByHand(queue: QueueRun): Promise<QueueGrant[]> {
  const train = inTrainOrder(queue.riders);
  const find = async (riders: Rider[]): Promise<Record<string, Landed>> => {
    const request = { job: queue.job(), tip: queue.tip, passengers: riders.map(passengerOf) };
    return riders.length ? queue.call('Look for merged PRs', (a) => a.findMerged(request)) : {};
  };
  const holders = await find(train.filter(({ after }) => after.length));
  const held = beneath(train, Object.keys(holders));
  const landings = new Map(Object.entries({ ...holders, ...(await find(held.filter(({ after }) => !after.length))) }));
  for (const [within, landed] of Object.entries(holders))
    for (const { row } of beneath(train, [within])) if (!landings.has(row)) landings.set(row, { ...landed, within });
  return held.map((rider) => grant(rider, { for: 'landed', landed: landings.get(rider.row) as Landed }));
}

/** Fetches the default branch. Returns the turns of the riders that it has gained, or that hold a commit which has left it. */
export async function lookAtDefaultBranch(queue: QueueRun): Promise<QueueGrant[]> {
  const { riders, terms, memory } = queue;
  const upstream = [...new Set([...(terms.start ? [terms.start] : []), ...riders.flatMap((rider) => rider.upstream)])];
  const request = { job: queue.job(), upstream };
  const { tip, dropped } = await queue.call('Look at the default branch', (a) => a.lookAtDefaultBranch(request));
  if (tip !== queue.tip) memory.joins.clear();
  queue.tip = tip;
  const merged = terms.forge && tip !== queue.explained ? await findMergedByHand(queue) : [];
  if (merged.length) return merged;
  queue.explained = tip;
  if (!dropped) return [];

  if (memory.clean.dropped !== dropped) memory.clean = { dropped, heads: new Set() };
  const unknown = riders.filter(({ head }) => !memory.clean.heads.has(head));
  if (!unknown.length) return [];
  const heads = await queue.call('Find the rows that hold a dropped commit', (a) =>
    a.findTainted({ ...request, tip, passengers: unknown.map(passengerOf) }),
  );
  for (const { head } of unknown) if (!heads.includes(head)) memory.clean.heads.add(head);
  return unknown.filter(({ head }) => heads.includes(head)).map((rider) => grant(rider, { for: 'remake' }));
}

/** Merges the riders onto the default branch in turn. One that does not join takes those that follow it out too. */
export async function couple(queue: QueueRun, riders: readonly Rider[]): Promise<Coupled> {
  const { joins } = queue.memory;
  const coupled: Coupled = { cars: [], others: [] };
  const { cars, others } = coupled;
  for (let left = [...riders]; left[0]; ) {
    const [rider] = left;
    const onto = cars.at(-1)?.commit ?? queue.tip;
    const joined = joins.get(joinKey(onto, rider));
    if (!joined) {
      const passengers = left.slice(0, JOINED_AT_ONCE).map(passengerOf);
      const request = { job: queue.job(), tip: queue.tip, onto, passengers };
      const results = await queue.call(`Join ${someFiles(passengers.map(({ row }) => row))}`, (a) => a.join(request));
      for (const [index, result] of results.entries()) {
        joins.set(joinKey(result.onto, passengers[index] as Passenger), result.joined);
        if (result.joined.kind === 'joined') queue.memory.lastJoined = result.joined.commit;
      }
    } else if (joined.kind === 'joined') {
      cars.push({ rider, commit: joined.commit, tree: joined.tree, needsPush: joined.needsPush });
      left.shift();
    } else {
      others.push({ rider, joined, behind: [...cars] });
      left = withAllBeneath(
        left.slice(1),
        cars.map((car) => car.rider.row),
      );
    }
  }
  return coupled;
}

/** The turns of the riders that did not join. Adaptations on one file take turns, and only sit on rows that can land. */
export async function sendBackOthers(queue: QueueRun, { others }: Coupled): Promise<QueueGrant[]> {
  const busy = new Set(queue.terms.mending);
  const grants: QueueGrant[] = [];
  for (const { rider, joined, behind } of others) {
    if (joined.kind === 'landed') grants.push(grant(rider, { for: 'landed', landed: joined.landed }));
    else if (joined.kind !== 'conflict') grants.push(obstruct(rider, joined));
    else if (!joined.files.some((file) => busy.has(file))) {
      const { files } = joined;
      const cars = behind.map(({ rider: { row, head }, commit }) => ({ row, head, commit }));
      const request = { job: queue.job(), tip: queue.tip, passenger: passengerOf(rider), cars, files };
      const against = cars.length
        ? await queue.call(`Find what ${rider.row} conflicts with`, (a) => a.findOpponents(request))
        : [];
      const fit = fitOf(
        behind.map((car) => car.rider),
        rider,
        { against, files, checks: [] },
      );
      if (!fit) continue;
      grants.push(obstruct(rider, { kind: 'conflict', files, fit }));
      for (const file of files) busy.add(file);
    }
  }
  return grants;
}

/** After a merge on a forge: the PRs that it would now merge wrongly or not at all get the resolution pushed. */
export async function keepMergeable(queue: QueueRun, train: Rider[]): Promise<QueueGrant[]> {
  const { forge, landedCount } = queue.terms;
  const grants: QueueGrant[] = [];
  for (const rider of train) {
    if (rider.after.length || !(rider.outOfDate || (forge && landedCount > 0))) continue;
    // One that conflicts is found in the train.
    const [car] = (await couple(queue, [rider])).cars;
    if (car && (car.needsPush || rider.outOfDate)) grants.push(grant(rider, { for: 'restack' }));
  }
  return grants;
}
