import { resolve } from 'node:path';
import { labelsAmong } from '../../adapters/hosted/tracker/vouching.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import { rowId } from '../../domain/base/ids.js';
import { judgeDecision } from '../../domain/row/decisions.js';
import { stopOf } from '../../domain/row/record.js';
import type { Decision } from '../../domain/row/signals.js';
import type { WatchInput } from '../../domain/series/state.js';
import type { WatchState } from '../../domain/series/watch/state.js';
import { taskOf } from '../../domain/task/compile-recipe.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import { isLive, type Spine, type SpineRow } from '../../domain/wave/spine.js';
import type { HostContext } from '../common/context.js';
import type { Listing } from './listing.js';

/** Undefined for a row that a person added. */
const labelledAt = ({ source }: RowSpec): number | undefined =>
  source?.kind === 'issues' ? source.labelled?.at : undefined;

/** A list that shifts between two of its pages can miss an issue, so an issue that the list lacks is read by itself. */
async function whyWithdrawn({ tracker, issues }: Listing, labels: string[], id: string): Promise<string | null> {
  if (issues.has(id)) return null;
  const issue = await tracker.read(id);
  if (!issue) return 'Its issue is gone.';
  if (issue.state !== 'open') return 'Its issue was closed.';
  return labelsAmong(issue, labels).length > 0 ? null : 'Its issue lost its label.';
}

async function isMerged(root: string, { settings }: Spine, { spec, record }: SpineRow): Promise<boolean> {
  const config = (settings?.repos?.[spec.repo ?? ''] ?? settings)?.config;
  if (!record.delivery?.pr?.number || !config) return false;
  const forge = (await openRemote(resolve(root, spec.repo ?? ''), config))?.forge;
  return (await forge?.look(record.delivery.pr))?.state === 'merged';
}

/** Parks the rows whose issues are no longer asked for. Returns whether there were any. */
export async function parkWithdrawn(
  { client, project, root }: HostContext,
  { identity, order }: WatchInput,
  open: readonly Spine[],
  listing: Listing,
): Promise<boolean> {
  let parked = false;
  for (const spine of open) {
    for (const row of spine.rows.filter(isLive)) {
      const { spec, record } = row;
      if (labelledAt(spec) === undefined || row.unhandledSignals) continue;
      const reason = await whyWithdrawn(listing, order.store.eligibility, spec.id);
      if (!reason) continue;
      const decision: Decision = {
        action: 'park',
        reason,
        stopId: stopOf(record)?.id,
        by: `watch ${identity.name}`,
        via: 'forge',
        requestId: `withdrawn-${record.revision}`,
      };
      // A row that is publishing or merging is looked at again in the next round.
      if (judgeDecision(record, taskOf(spec), decision) || (await isMerged(root, spine, row))) continue;
      await client.workflow.getHandle(rowId(project, spine.wave.name, spec.id)).signal('decide', decision);
      parked = true;
    }
  }
  return parked;
}

/** Notes what the waves have taken, so that a row which a person parks does not come back by itself. */
export function withTaken(watch: WatchState, spines: readonly Spine[], listing?: Listing): WatchState {
  const taken = { ...watch.taken };
  for (const row of spines.flatMap(({ rows }) => rows)) {
    const { id } = row.spec;
    const at = labelledAt(row.spec);
    if (at !== undefined && (isLive(row) || listing?.issues.has(id))) taken[id] = Math.max(at, taken[id] ?? 0);
  }
  return { ...watch, taken };
}

/** Forgets the issues that are closed or unlabelled, and no longer in a wave. */
export async function withoutWithdrawn(
  watch: WatchState,
  { order }: WatchInput,
  live: ReadonlySet<string>,
  listing: Listing,
): Promise<WatchState> {
  const taken = { ...watch.taken };
  for (const id of Object.keys(taken))
    if (!live.has(id) && (await whyWithdrawn(listing, order.store.eligibility, id))) delete taken[id];
  return { ...watch, taken };
}
