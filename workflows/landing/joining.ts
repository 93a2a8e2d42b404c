import { pick } from 'es-toolkit';
import type { EntryCommit, Joined } from '../../activities/types.js';
import type { Base, Landed } from '../../domain/row/delivery.js';
import { someFiles } from '../../domain/task/evidence.js';
import type { QueueGrant } from '../../domain/wave/landing/messages.js';
import {
  type BatchMember,
  beneath,
  entriesIn,
  fitOf,
  inTrainOrder,
  type QueueEntry,
  rowsIn,
  withAllBeneath,
} from '../../domain/wave/landing/train.js';
import { grant, joinKey, obstruct, type QueueRun } from './queue-run.js';

// Builds the train, and sends back the rows that do not fit into it.

/** The most entries in one request, which must stay small. */
const JOINED_AT_ONCE = 50;

export interface BuiltBatch {
  batch: BatchMember[];
  /** The entries that did not join, each with the batch before it. */
  others: { entry: QueueEntry; joined: Exclude<Joined, { kind: 'joined' }>; behind: BatchMember[] }[];
}

export const commitOf = (entry: QueueEntry): EntryCommit =>
  pick(entry, ['row', 'subject', 'branch', 'anchor', 'head', 'pr', 'gathers']);

/**
 * Finds PRs that a person has merged before the watcher has seen it. Such a PR may hold other rows. After a squash git
 * cannot tell, and those rows would seem to conflict with their own change, or land a second time.
 */
async function findMergedByHand(queue: QueueRun): Promise<QueueGrant[]> {
  const train = inTrainOrder(queue.entries);
  const find = async (entries: QueueEntry[]): Promise<Record<string, Landed>> => {
    const request = { job: queue.job(), tip: queue.tip, entries: entries.map(commitOf) };
    return entries.length ? queue.call('Look for merged PRs', (a) => a.findMerged(request)) : {};
  };
  const holders = await find(train.filter(({ after }) => after.length));
  const held = beneath(train, Object.keys(holders));
  const landings = new Map(Object.entries({ ...holders, ...(await find(held.filter(({ after }) => !after.length))) }));
  for (const [within, landed] of Object.entries(holders))
    for (const { row } of beneath(train, [within])) if (!landings.has(row)) landings.set(row, { ...landed, within });
  return held.map((entry) => grant(entry, { for: 'landed', landed: landings.get(entry.row) as Landed }));
}

/**
 * Fetches the default branch. Returns turns for the entries that are already in it, and for those that hold a commit
 * which was removed from it.
 */
export async function lookAtDefaultBranch(queue: QueueRun): Promise<QueueGrant[]> {
  const { entries, terms, memory } = queue;
  const upstream = [...new Set([...(terms.start ? [terms.start] : []), ...entries.flatMap((entry) => entry.upstream)])];
  const request = { job: queue.job(), upstream };
  const { tip, dropped } = await queue.call('Look at the default branch', (a) => a.lookAtDefaultBranch(request));
  if (tip !== queue.tip) memory.joins.clear();
  queue.tip = tip;
  const merged = terms.forge && tip !== queue.explained ? await findMergedByHand(queue) : [];
  if (merged.length) return merged;
  queue.explained = tip;
  if (!dropped) return [];

  if (memory.clean.dropped !== dropped) memory.clean = { dropped, heads: new Set() };
  const unknown = entries.filter(({ head }) => !memory.clean.heads.has(head));
  if (!unknown.length) return [];
  const heads = await queue.call('Find the rows that hold a dropped commit', (a) =>
    a.findTainted({ ...request, tip, entries: unknown.map(commitOf) }),
  );
  for (const { head } of unknown) if (!heads.includes(head)) memory.clean.heads.add(head);
  return unknown.filter(({ head }) => heads.includes(head)).map((entry) => grant(entry, { for: 'remake' }));
}

/**
 * Merges the entries onto the default branch in turn. If one does not join, the entries built on it are left out too.
 */
export async function buildBatch(queue: QueueRun, entries: readonly QueueEntry[]): Promise<BuiltBatch> {
  const { joins } = queue.memory;
  const built: BuiltBatch = { batch: [], others: [] };
  const { batch, others } = built;
  for (let left = [...entries]; left[0]; ) {
    const [entry] = left;
    const onto = batch.at(-1)?.commit ?? queue.tip;
    const joined = joins.get(joinKey(onto, entry));
    if (!joined) {
      const entries = left.slice(0, JOINED_AT_ONCE).map(commitOf);
      const request = { job: queue.job(), tip: queue.tip, onto, entries };
      const results = await queue.call(`Join ${someFiles(entries.map(({ row }) => row))}`, (a) => a.join(request));
      for (const [index, result] of results.entries()) {
        joins.set(joinKey(result.onto, entries[index] as EntryCommit), result.joined);
        if (result.joined.kind === 'joined') queue.memory.lastJoined = result.joined.commit;
      }
    } else if (joined.kind === 'joined') {
      batch.push({ entry, commit: joined.commit, tree: joined.tree, needsPush: joined.needsPush });
      left.shift();
    } else {
      others.push({ entry, joined, behind: [...batch] });
      left = withAllBeneath(left.slice(1), rowsIn(batch));
    }
  }
  return built;
}

const commitsIn = (batch: BatchMember[]): { row: string; head: string; commit: string }[] =>
  batch.map(({ entry: { row, head }, commit }) => ({ row, head, commit }));

/** The earlier rows that leave nothing of an entry's change. None if the default branch alone does. */
async function originalsOf(queue: QueueRun, entry: QueueEntry, behind: BatchMember[]): Promise<Base[]> {
  if (!behind.length) return [];
  const request = { job: queue.job(), tip: queue.tip, entry: commitOf(entry), batch: commitsIn(behind) };
  const rows = await queue.call(`Find what has the change of ${entry.row}`, (a) => a.findSameChange(request));
  return entriesIn(behind).flatMap((other) =>
    rows.includes(other.row) ? pick(other, ['row', 'head', 'edition']) : [],
  );
}

/**
 * The turns of the entries that did not join. Only one row at a time is adapted in a file, and only on rows that can
 * land.
 */
export async function sendBackOthers(queue: QueueRun, { others }: BuiltBatch): Promise<QueueGrant[]> {
  const busy = new Set(queue.terms.mending);
  const grants: QueueGrant[] = [];
  for (const { entry, joined, behind } of others) {
    if (joined.kind === 'landed') grants.push(grant(entry, { for: 'landed', landed: joined.landed }));
    else if (joined.kind === 'empty')
      grants.push(grant(entry, { for: 'empty', rows: await originalsOf(queue, entry, behind) }));
    else if (joined.kind !== 'conflict') grants.push(obstruct(entry, joined));
    else {
      const folders = joined.numbers?.map(({ folder }) => folder) ?? [];
      const files = [...joined.files, ...folders];
      if (files.some((file) => busy.has(file))) continue;
      const batch = commitsIn(behind);
      const request = { job: queue.job(), tip: queue.tip, entry: commitOf(entry), batch, files: joined.files, folders };
      const against = batch.length
        ? await queue.call(`Find what ${entry.row} conflicts with`, (a) => a.findOpponents(request))
        : [];
      const fit = fitOf(entriesIn(behind), entry, { against, files, checks: [] });
      if (!fit) continue;
      grants.push(obstruct(entry, { ...joined, fit }));
      for (const file of files) busy.add(file);
    }
  }
  return grants;
}

/** After a merge on a forge, restacks the PRs that the forge would now merge wrongly or not at all. */
export async function keepMergeable(queue: QueueRun, train: QueueEntry[]): Promise<QueueGrant[]> {
  const { forge, landedCount } = queue.terms;
  const grants: QueueGrant[] = [];
  for (const entry of train) {
    if (entry.after.length || !(entry.outOfDate || (forge && landedCount > 0))) continue;
    // An entry that conflicts is left for the train to find.
    const [member] = (await buildBatch(queue, [entry])).batch;
    if (member && (member.needsPush || entry.outOfDate)) grants.push(grant(entry, { for: 'restack' }));
  }
  return grants;
}
