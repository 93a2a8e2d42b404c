import type { EntryToClear, LandingRefusal } from '../../activities/types.js';
import { agreedAt } from '../../domain/wave/landing/clearance.js';
import type { QueueGrant } from '../../domain/wave/landing/messages.js';
import { type BatchMember, entriesIn, type QueueEntry, withAllBeneath } from '../../domain/wave/landing/train.js';
import { answerBlame, findBlame } from './checking.js';
import { buildBatch, commitOf, lookAtDefaultBranch, sendBackOthers } from './joining.js';
import { grant, obstruct, type QueueRun, release } from './queue-run.js';

// Takes one batch up to its merge: join, check, wait for CI, lock. Until they are locked, the rows take any decision.

/** How often a landing starts over because something changed under it. */
const MOST_TRIES = 10;

export const wantedOf = (queue: QueueRun, train: QueueEntry[]): QueueEntry[] =>
  withAllBeneath(train.filter((entry) => entry.wanted && !queue.isStuck(entry)));

export const toClear = (entry: QueueEntry): EntryToClear => ({
  ...commitOf(entry),
  candidate: entry.candidate,
  observed: entry.observed,
});

/** Stops the batch's first row. That one stop stands for the whole batch, and its `retry` starts all of it again. */
export function giveUp(queue: QueueRun, [first, ...others]: QueueEntry[], cause: string): QueueGrant[] {
  for (const { row } of others) queue.memory.stuck.set(row, null);
  queue.show(null);
  return first ? [obstruct(first, { kind: 'failed', cause }), ...release(others)] : [];
}

/**
 * Counts a try that came to nothing; without `why`, the default branch moved. Returns the batch's stop after too many.
 */
export function countTry(queue: QueueRun, batch: QueueEntry[], why?: string): QueueGrant[] | null {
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
export function answerHindrance(entry: QueueEntry, obstacle: LandingRefusal): QueueGrant {
  if (obstacle.kind !== 'held') return obstruct(entry, obstacle);
  return grant(entry, { for: 'release', held: { ...obstacle.hold, under: agreedAt(entry.candidate) ?? undefined } });
}

/** What keeps each member from being merged, as far as its branch and its PR show. */
async function findObstacles(queue: QueueRun, batch: BatchMember[], awaitCi: boolean): Promise<QueueGrant[]> {
  const entries = entriesIn(batch);
  const job = queue.job();
  if (awaitCi) queue.show({ state: 'awaiting-ci', rows: entries.map(({ row }) => row) });
  const found = await queue.whileUnchanged(entries, () =>
    awaitCi
      ? queue.call('Wait for CI', (a) =>
          a.awaitCi({ job, attempt: queue.terms.attempt, entries: entries.map(toClear) }),
        )
      : queue.call('Look at their branches', (a) => a.findMovedHeads({ job, entries: entries.map(commitOf) })),
  );
  return entries.flatMap((entry) =>
    found.filter(({ row }) => row === entry.row).map(({ obstacle }) => answerHindrance(entry, obstacle)),
  );
}

/** Returns the rows' turns, or null if another try should follow at once. */
async function tryBatch(queue: QueueRun, wanted: QueueEntry[]): Promise<QueueGrant[] | null> {
  const { terms } = queue;
  const built = await buildBatch(queue, wanted);
  const sentBack = await sendBackOthers(queue, built);
  const [first] = built.batch;
  if (sentBack.length || !first) return sentBack;
  if (first.needsPush) return countTry(queue, wanted) ?? [grant(first.entry, { for: 'restack' })];

  // A member that needs a push gets a new commit with CI of its own, so the batch ends before that member.
  const end = built.batch.findIndex(({ needsPush }) => needsPush);
  const batch = built.batch.slice(0, Math.min(end < 0 ? Infinity : end, terms.batch ?? Infinity));
  const moved = await findObstacles(queue, batch, false);
  if (moved.length) return moved;
  const blame = await findBlame(queue, batch);
  if (blame) {
    const grants = answerBlame(queue, batch, blame);
    if (grants.length) return grants;
    queue.memory.staysBlocked = true;
    // The batch is set aside only until the default branch moves, since a later row may mend that branch.
    for (const { entry } of batch) queue.memory.stuck.set(entry.row, queue.tip);
    return null;
  }
  const objections = terms.forge ? await findObstacles(queue, batch, true) : [];
  if (objections.length) return objections;
  const look = { job: queue.job(), upstream: [] };
  // The merge would notice a moved branch too, but only after every row had been locked.
  if (terms.config.verify.whenMoved !== 'land') {
    const { tip } = await queue.call('Look at the default branch', (a) => a.lookAtDefaultBranch(look));
    if (tip !== queue.tip) return countTry(queue, wanted);
  }
  // A row that takes a decision from a reply has changed, and so will not be locked.
  const { replies } = terms;
  if (replies) await queue.call('Read the latest replies', (a) => a.hearReplies(queue.job().ref.wave, replies));
  queue.memory.cleared = batch;
  return batch.map(({ entry }) => grant(entry, { for: 'land' }));
}

export async function landNextBatch(queue: QueueRun, train: QueueEntry[]): Promise<QueueGrant[]> {
  for (let wanted = wantedOf(queue, train); wanted.length; wanted = wantedOf(queue, train)) {
    const grants = await tryBatch(queue, wanted);
    if (grants) return grants;
    const overtaken = await lookAtDefaultBranch(queue);
    if (overtaken.length) return overtaken;
  }
  return [];
}
