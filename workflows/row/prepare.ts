// What must be in place before a Worker starts.

import type { BranchClaim } from '../../activities/types.js';
import { ownAdaptationAt } from '../../domain/row/delivery-moves.js';
import { type Amendment, openRun } from '../../domain/row/ledger.js';
import type { Checkout } from '../../domain/row/record.js';
import { MOST_REMARKS } from '../../domain/row/remarks.js';
import type { Committed } from '../../domain/row/steps.js';
import type { RowText } from '../../domain/task/plan-row.js';
import { agentsFor } from './agents.js';
import { callInPlace, patiently } from './calls.js';
import { fetchWork } from './hosts.js';
import type { RowRun } from './row-run.js';

function claimBranch(row: RowRun): Promise<BranchClaim> {
  const { job, settings } = row;
  const { bases = [], fresh } = row.slot.workTurn ?? {};
  const freshFrom = fresh ? settings.defaultBranch : null;
  const request = { job, start: settings.anchor, bases, freshFrom };
  // A fetch can take minutes and a merge may be signed, so neither can be a local activity.
  return freshFrom || bases.length > 1
    ? row.onHost('Make the branch', (a) => a.claimBranch(request))
    : callInPlace(row, row.host, 'Make the branch', 'claimBranch', request);
}

async function firstBranch(row: RowRun): Promise<BranchClaim> {
  const claim = await claimBranch(row);
  const { delivery } = row.recipe;
  // A gathering row starts at the merged work of the others, and all of that work counts as its change.
  return delivery.as === 'gathering' ? { ...claim, anchor: delivery.from ?? row.settings.anchor, builtOn: [] } : claim;
}

/** Gives the round its branch and its agent. */
export async function dispatch(row: RowRun, existing: Checkout | null, text: RowText): Promise<BranchClaim> {
  const { phase } = row.record;
  if (existing && phase.is === 'due' && phase.dispatched) return existing;
  const [agent] = agentsFor(row, 'worker');
  const claim = existing ?? (await firstBranch(row));
  const { branch, anchor, builtOn } = claim;
  const upstream = existing ? [] : [...(row.slot.workTurn?.upstream ?? []), ...claim.upstream];
  row.write({
    type: 'dispatched',
    branch,
    anchor,
    builtOn,
    host: row.host,
    agent,
    criteria: text.criteria.length,
    upstream,
  });
  await row.marker.markInPlace();
  return claim;
}

export async function setUpWorktree(row: RowRun, branch: string): Promise<void> {
  const { job, pr, record } = row;
  const { setup, copy } = job.config.worktree;
  // With nothing to set up or take in, the Worker's own activity makes the worktree.
  if (openRun(record) || (setup.length + copy.length === 0 && !pr)) return;
  const request = { job, key: row.tryKey, branch, pr, mustBeAt: ownAdaptationAt(record) };
  await row.onHost('Set up the worktree', (a) => a.prepareWorktree(request));
}

export async function writeAnswerIntoSource(row: RowRun, amendment: Amendment): Promise<null> {
  const request = { source: row.wave.source, row: row.spec.id, amendment };
  await patiently(row, () => row.onHome('Write the answer into the source', (a) => a.amend(request)));
  row.forgetText();
  row.write({ type: 'amended' });
  return null;
}

export async function rebuildOnBlockers(row: RowRun, commit: Committed): Promise<null> {
  if (row.settings.pushes) await fetchWork(row, row.host);
  const { bases = [], landed = [], upstream = [], fresh = false } = row.slot.workTurn ?? {};
  // What has landed is taken from the default branch as it is now, which may have been rewritten.
  const unlanded = bases.filter((base) => !landed.includes(base.row));
  const { phase } = row.record;
  const onDefault =
    fresh || (phase.is === 'due' && phase.remake === true) || unlanded.length < bases.length || !bases.length;
  const request = { ...row.delivered(commit), key: row.tryKey, bases: unlanded, onDefault };
  const rebuilt = await row.onHost('Rebuild it on its blockers', (a) => a.rebuild(request));
  row.write({ type: 'rebased', ...rebuilt, builtOn: bases, upstream: [...upstream, ...rebuilt.upstream] });
  return null;
}

export async function mergeOthersIn(row: RowRun, commit: Committed): Promise<null> {
  const bases = row.record.round.fit?.on.filter((base) => !row.slot.workTurn?.landed.includes(base.row)) ?? [];
  if (row.settings.pushes && bases.length) await fetchWork(row, row.host);
  const request = { ...row.delivered(commit), key: row.tryKey, bases };
  const merged = await row.onHost('Merge in what it must be adapted to', (a) => a.adapt(request));
  row.write({ type: 'rebased', ...merged, builtOn: commit.builtOn, onRows: bases.map((base) => base.row) });
  return null;
}

/**
 * Reads all that was said on the PR up to this moment, so that a revision does not depend on when the watcher last
 * looked.
 */
export async function hearRemarks(row: RowRun): Promise<void> {
  const { job, pr, record } = row;
  if (!pr?.number || record.round.kind !== 'change' || openRun(record)) return;
  for (let isLast = false; !isLast; ) {
    const request = { job, pr, observed: row.record.observed };
    const { remarks, standing } = await patiently(row, () => row.onHome('Read its PR', (a) => a.readRemarks(request)));
    isLast = remarks.length < MOST_REMARKS;
    row.write({ type: 'heard', remarks, standing: isLast ? standing : undefined });
  }
}
