import type { MergeResult } from '../../activities/types.js';
import type { Landed } from '../../domain/row/delivery.js';
import { someFiles } from '../../domain/task/evidence.js';
import type { QueueGrant } from '../../domain/wave/landing/messages.js';
import type { BatchMember, QueueEntry } from '../../domain/wave/landing/train.js';
import { rowsIn } from '../../domain/wave/landing/train.js';
import { causeOf } from '../common/activities.js';
import { answerHindrance, countTry, toClear } from './batch.js';
import { grant, type QueueRun, release } from './queue-run.js';

// The last step of a landing, and the only one during which its rows take no decision.

/** Merges one part of a batch. Each entry is read anew, since a person may have paused the wave since the check. */
function mergePart(queue: QueueRun, batch: BatchMember[], part: BatchMember[], onto: string): Promise<MergeResult> {
  const { commit, tree } = part.at(-1) as BatchMember;
  const checked = { onto: queue.tip, commit: batch.at(-1)?.commit ?? queue.tip };
  return queue.call(`Merge ${someFiles(rowsIn(part))}`, async (a) => {
    const entries = part.flatMap(({ entry }) => {
      const now = queue.latestOf(entry);
      return now?.locked && now.head === entry.head ? now : [];
    });
    if (entries.length < part.length) return { kind: 'early', why: 'A row of its batch kept changing.' };
    return a.merge({ job: queue.job(), checked, onto, commit, tree, entries: entries.map(toClear) });
  });
}

function answer(
  queue: QueueRun,
  entries: QueueEntry[],
  merged: Exclude<MergeResult, { kind: 'landed' }>,
): QueueGrant[] {
  const [first] = entries as [QueueEntry];
  switch (merged.kind) {
    case 'hindered':
      return entries.filter(({ row }) => row === merged.row).map((entry) => answerHindrance(entry, merged.obstacle));
    case 'behind':
      return countTry(queue, [first]) ?? [grant(first, { for: 'restack' })];
    case 'stale':
      return countTry(queue, entries) ?? [];
    case 'early':
      return countTry(queue, entries, merged.why) ?? [];
  }
}

async function merge(queue: QueueRun, batch: BatchMember[]): Promise<QueueGrant[]> {
  const { base, forge } = queue.terms;
  const grants: QueueGrant[] = [];
  let onto = queue.tip;
  queue.show(null);

  // A forge merges one PR at a time. Elsewhere the whole batch is one move of the branch.
  for (const part of forge ? batch.map((member) => [member]) : [batch]) {
    const { row } = (part[0] as BatchMember).entry;
    const landed = grants.length;
    const merged = await mergePart(queue, batch, part, onto).catch((error): MergeResult => {
      if (!landed) throw error;
      return { kind: 'hindered', row, obstacle: { kind: 'failed', cause: causeOf(error) } };
    });
    if (merged.kind !== 'landed') {
      const cause = merged.kind === 'stale' ? `${base} moved` : `${row} was not merged`;
      if (landed) queue.unchecked = `Only ${landed} of a batch of ${batch.length} landed, since ${cause}.`;
      return [
        ...grants,
        ...answer(
          queue,
          batch.slice(landed).map(({ entry }) => queue.latestOf(entry) ?? entry),
          merged,
        ),
      ];
    }
    grants.push(
      ...part.map((member, index) => grant(member.entry, { for: 'landed', landed: merged.landed[index] as Landed })),
    );
    onto = merged.landed.at(-1)?.commit ?? onto;
    if (merged.asChecked) queue.explained = onto;
    else queue.unchecked = `${someFiles(rowsIn(batch))} landed over other commits on ${base}.`;
  }
  return grants;
}

/**
 * Merges the batch whose rows are locked. A row that does not land is released, and the next pass begins again with it.
 */
export async function mergeLocked(queue: QueueRun): Promise<QueueGrant[]> {
  const { cleared } = queue.memory;
  queue.memory.cleared = [];
  const isWhole = cleared.every(({ entry }) =>
    queue.entries.some(({ row, locked, wanted }) => row === entry.row && locked && wanted),
  );
  const grants = cleared.length && isWhole ? await merge(queue, cleared) : [];
  return [...grants, ...release(queue.entries.filter(({ row }) => !grants.some((given) => given.row === row)))];
}
