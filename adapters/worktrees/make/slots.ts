import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { withRepositoryLock } from '../../git/repository.js';
import { loadJson, namesIn, saveJson } from '../../system/files.js';
import type { GitWorkspace } from '../place/place.js';
import { isTaken, loadRecord, newWorktree, poolOf, saveRecord, type Worktree } from '../place/record.js';
import { removeAll } from './fill.js';

// The pool's folders, and who has each. A slot keeps its path, since virtual environments hold absolute ones.

/** What a set-up depends on. */
export interface SetUpKey {
  inputs: string;
  /** The commit to run the set-up on. */
  at: string;
  /** The one row that may use the slot, if the set-up ran that row's own code. */
  owner: string | null;
}

/** A slot whose set-up has finished. */
export interface PreparedSlot extends SetUpKey {
  /** The worktree as the set-up left it. */
  worktree: Worktree;
}

type SlotFile =
  'prepared.json' | 'lease.json' | 'index' | 'pristine-git' | `pristine-${'files' | 'cache'}${'' | '.json'}`;

export const slotFile = (dir: string, name: SlotFile): string => join(dirname(dir), name);

interface Slot {
  dir: string;
  isIdle: boolean;
  lentAt: number;
  prepared: PreparedSlot | null;
}

async function listSlots(home: string): Promise<Slot[]> {
  const names = await namesIn(poolOf(home));
  const dirs = names.map((name) => join(poolOf(home), name, 'worktree')).filter((dir) => !isTaken(dir));
  return Promise.all(
    dirs.map(async (dir) => {
      const lease = await loadJson<{ seat: string; at: number }>(slotFile(dir, 'lease.json'));
      // The holder's own record is the lease, so that whatever removes the record ends it.
      const isIdle = !lease || (await loadRecord(lease.seat))?.dir !== dir;
      const prepared = await loadJson<PreparedSlot>(slotFile(dir, 'prepared.json'));
      return { dir, isIdle, lentAt: lease?.at ?? 0, prepared };
    }),
  );
}

export const serves = (prepared: PreparedSlot | null, { inputs, owner }: SetUpKey): prepared is PreparedSlot =>
  prepared?.inputs === inputs && (prepared.owner === null || prepared.owner === owner);

/** Takes a slot that is prepared for this set-up, or else the one that will be missed least. */
export function leaseSlot(workspace: GitWorkspace, seat: string, wanted: SetUpKey): Promise<Worktree> {
  const { place, config } = workspace;
  return withRepositoryLock(place.home, async () => {
    const slots = await listSlots(place.home);
    const idle = slots.filter(({ isIdle }) => isIdle).sort((a, b) => a.lentAt - b.lentAt);
    // The pool holds a Worker's worktree and a probe for each row, one for the train, and one to spare.
    const isFull = slots.length >= 2 * config.parallel + 2;
    const slot =
      idle.findLast(({ prepared }) => serves(prepared, wanted)) ??
      idle.find(({ prepared }) => prepared?.owner !== null) ??
      (isFull ? idle[0] : undefined);
    const dir = slot?.dir ?? join(poolOf(place.home), randomUUID().slice(0, 8), 'worktree');
    await saveJson(slotFile(dir, 'lease.json'), { seat, at: Date.now() });
    return saveRecord(newWorktree(workspace, seat, dir));
  });
}

/** Removes the pristine copies of a slot that is never lent again. */
export const dropPristine = (dir: string): Promise<void> =>
  removeAll(...(['pristine-files', 'pristine-cache', 'pristine-git'] as const).map((name) => slotFile(dir, name)));

/** Removes the slots that nobody has, and returns them. */
export function drainPool(home: string, dryRun = false): Promise<string[]> {
  const drain = async (): Promise<string[]> => {
    const idle = (await listSlots(home)).filter(({ isIdle }) => isIdle).map(({ dir }) => dir);
    for (const dir of dryRun ? [] : idle) await removeAll(slotFile(dir, 'prepared.json'), dirname(dir));
    return idle;
  };
  return dryRun ? drain() : withRepositoryLock(home, drain);
}
