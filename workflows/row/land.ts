import { CancellationScope } from '@temporalio/workflow';
import type { Obstacle } from '../../domain/row/delivery.js';
import type { StepResult } from '../../domain/row/routes.js';
import type { Committed } from '../../domain/row/steps.js';
import type { RowRun } from './row-run.js';
import { take } from './take.js';

/** How often a landing starts over because the default branch moved under it. */
const MOST_TRIES = 10;

/** Merges a delivered row, when its wave says that its turn has come. A conflict or a failed check sends it back. */
export async function land(row: RowRun): Promise<void> {
  await take(row, 'restack', restack);
  await take(row, 'land', mergeIntoDefaultBranch);
}

async function restack(row: RowRun, commit: Committed): Promise<StepResult | null> {
  const request = { ...row.delivered(commit), key: row.tryKey };
  const restacked = await CancellationScope.nonCancellable(() => row.onHost('Restack it', (a) => a.restack(request)));
  if ('kind' in restacked) return { of: 'land', obstacle: restacked, head: commit.head };
  row.write({ type: 'restacked', ...restacked });
  return null;
}

/** One try: merge, check the merged tree, wait for CI, and move the default branch if it has not moved. */
async function tryLanding(row: RowRun, commit: Committed, key: string): Promise<StepResult | 'again' | null> {
  const obstructed = (obstacle: Obstacle): StepResult => ({ of: 'land', obstacle, head: commit.head });
  const own = commit.checks?.map(({ command }) => command) ?? [];
  const before = row.slot.turn?.for === 'land' ? row.slot.turn.checks : [];
  const request = { ...row.delivered(commit), key };
  const tried = await row.onHost('Check the merged tree', (a) =>
    a.checkMerge({ ...request, checks: [...own, ...before] }),
  );
  if (tried.kind === 'landed') {
    row.write({ type: 'landed', landed: tried.landed });
    return null;
  }
  if (tried.kind !== 'mergeable') return obstructed(tried);

  if (row.settings.forge) {
    row.write({ type: 'waiting', wait: { on: 'ci' } });
    const failed = await row
      .onHost('Wait for CI', (a) => a.awaitCi({ ...request, observed: row.record.observed }))
      .finally(() => row.write({ type: 'waiting', wait: null }));
    if (failed?.kind === 'changes-requested') {
      row.write({ type: 'observed', key: failed.key });
      return { of: 'forge', event: failed };
    }
    if (failed) return obstructed(failed);
  }

  // A merge that has begun must be journalled, whatever else happens.
  return CancellationScope.nonCancellable(async () => {
    const merged = await row.onHost('Merge', (a) => a.merge({ ...request, onto: tried.onto, commit: tried.commit }));
    if (merged.kind === 'stale') return 'again';
    if (merged.kind === 'behind') return restack(row, commit);
    if (merged.kind === 'head-moved') return obstructed(merged);
    row.write(
      merged.kind === 'held' ? { type: 'turn-ended', held: merged.why } : { type: 'landed', landed: merged.landed },
    );
    return null;
  });
}

async function mergeIntoDefaultBranch(row: RowRun, commit: Committed): Promise<StepResult | null> {
  for (let number = 1; number <= MOST_TRIES; number++) {
    const result = await tryLanding(row, commit, `${row.tryKey}-${number}`);
    if (result !== 'again') return result;
  }
  return { of: 'engine', cause: `${row.settings.defaultBranch} moved during each of ${MOST_TRIES} tries to land.` };
}
