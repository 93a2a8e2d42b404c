import type { Forge } from '../../adapters/hosted/forge/forge.js';
import { nullOn } from '../../adapters/hosted/http/refusal.js';
import { remembered } from '../../adapters/system/remembered.js';
import { anchorOn } from '../../adapters/worktrees/merge/branches.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import { baseTip, openRemote } from '../../adapters/worktrees/place/remote.js';
import { WaveError } from '../../domain/base/errors.js';
import { mostAlike } from '../../domain/base/terms.js';
import { clip, oneLine } from '../../domain/base/text.js';
import type { Base, NothingToDo } from '../../domain/row/delivery.js';
import { pullRequestNumberIn } from '../../domain/row/nothing-to-do.js';

export interface OriginalRequest {
  job: Job;
  branch: string;
  anchor: string;
  /** The default branch. */
  base: string;
  /** A row's commits, or what the Worker named if that is no row. */
  original: { bases: Base[]; fresh: boolean } | { of: string; url?: string };
}

/** A wave's Workers start within moments of each other, and one list will do for them all. */
const recentlyOpen = remembered((forge: Forge) => forge.openPullRequests(), 60_000);

const MOST_LISTED = 20;

/** The open PRs that a row could be a duplicate of. A forge that does not answer keeps no Worker waiting. */
export async function othersPullRequests(
  { place, config }: Workspace,
  { job: { spec }, branch }: { job: Job; branch: string },
): Promise<string[]> {
  const forge = !spec.part && (await openRemote(place.root, config))?.forge;
  const open = forge ? await recentlyOpen(forge).catch(() => []) : [];
  const others = open.filter((pr) => !pr.isFromFork && pr.branch !== branch);
  return mostAlike(others, spec.title, MOST_LISTED).map(
    ({ number, title }) => `PR ${number}: ${clip(oneLine(title), 150)}`,
  );
}

/** The anchor with these commits merged in or, where they conflict, the last of them alone. */
function together(workspace: Workspace, anchor: string, bases: Base[]): Promise<string> {
  return anchorOn(workspace, anchor, [{ row: workspace.ref.row, head: anchor, edition: 0 }, ...bases]).catch((error) =>
    error instanceof WaveError ? (bases.at(-1)?.head ?? anchor) : Promise.reject(error),
  );
}

/**
 * The commit that holds the work of a duplicate's original. Null if there is no such original. A PR from a fork is none,
 * since nobody with write access stands for its code, which the checks would run and the Reviewer read.
 */
export async function findOriginal(
  workspace: Workspace,
  { branch, anchor, base, original }: OriginalRequest,
): Promise<Pick<NothingToDo, 'commit' | 'pr'> | null> {
  const withDefaultBranch = async (bases: Base[]): Promise<string> =>
    together(workspace, anchor, [{ row: base, head: await baseTip(workspace, base), edition: 0 }, ...bases]);
  if ('bases' in original) {
    const { bases, fresh } = original;
    return { commit: await (fresh ? withDefaultBranch(bases) : together(workspace, anchor, bases)) };
  }
  const remote = await openRemote(workspace.place.root, workspace.config);
  const [forge, number] = [remote?.forge, pullRequestNumberIn(original.of)];
  if (!remote || !forge || !number) return null;
  const open = (await forge.openPullRequests()).find((pr) => pr.number === number);
  if (open) {
    const head = !open.isFromFork && open.base === base && open.branch !== branch && (await remote.fetch(open.branch));
    if (!head) return null;
    const commit = await together(workspace, anchor, [{ row: open.url, head, edition: 0 }]);
    return { commit, pr: { url: open.url, number, head } };
  }
  // The PR may have been merged since the Worker saw it.
  const url = original.url ?? `PR ${number}`;
  const state = await forge.look({ url, number, head: '' }).catch(nullOn(404));
  if (state?.state !== 'merged' || state.base !== base) return null;
  return { commit: await withDefaultBranch([]), pr: { url, number, head: state.head, isMerged: true } };
}
