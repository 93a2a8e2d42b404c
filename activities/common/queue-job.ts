import type { Forge, MergeMethod } from '../../adapters/hosted/forge/forge.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { asOneStep } from '../../adapters/system/read-once.js';
import { placeOf, type RowRef, type Workspace } from '../../adapters/worktrees/place/place.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import type { Config } from '../../domain/config/config.js';
import type { QueueEntry } from '../../domain/wave/landing/train.js';
import { activityWatch, guarded } from './guard.js';

/** What every activity of a merge queue is told. */
export interface QueueJob {
  /** A check sees `ref.row` as `$WAVE_ROW`. */
  ref: RowRef;
  /** Names the queue's own folder and refs. */
  name: string;
  repo: string;
  config: Config;
  /** The default branch. */
  base: string;
}

/** The fields of a queue entry that git and the forge need. */
export type EntryCommit = Pick<QueueEntry, 'row' | 'subject' | 'branch' | 'anchor' | 'head' | 'pr' | 'gathers'>;

export function forQueue<Request extends { job: QueueJob }, Result>(
  root: string,
  activity: (workspace: Workspace, request: Request) => Promise<Result>,
): (request: Request) => Promise<Result> {
  return guarded((request: Request) => {
    const { ref, name, repo, config } = request.job;
    const workspace = { ref, config, place: placeOf(root, { ...ref, row: name }, repo || '.'), watch: activityWatch() };
    // A step of an earlier run may still be ending here, and a merge must be seen by what follows it.
    return oneAtATime(workspace.place.dir, () => asOneStep(() => activity(workspace, request)));
  });
}

export const forgeOf = async ({ place, config }: Workspace): Promise<Forge | null> =>
  (await openRemote(place.root, config))?.forge ?? null;

export const mergeMethodOf = async ({ config }: Workspace, forge: Forge, base: string): Promise<MergeMethod> =>
  config.host.mergeMethod === 'auto' ? forge.usualMethod(base) : config.host.mergeMethod;
