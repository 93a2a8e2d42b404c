// The pool's folders, and who has each. A slot holds a worktree, its git directory and its package cache. When a set-up
// has finished in a slot, that folder becomes an image (images.ts), and slots are filled with copies of it.

import { randomInt } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import { withRepositoryLock } from '../../git/repository.js';
import type { KnownProcess } from '../../processes/processes.js';
import { checkoutHome } from '../../system/checkout-identity.js';
import { loadJson, namesIn, saveJson } from '../../system/files.js';
import type { GitWorkspace } from '../place/place.js';
import { isTaken, loadRecord, newWorktree, poolOf, saveRecord, type Worktree } from '../place/record.js';
import { removeAll } from './fill.js';

type SlotFile = 'lease.json' | 'stamps.json' | 'index' | 'unread.json' | 'read-test';

export const slotFile = (dir: string, name: SlotFile): string => join(dirname(dir), name);
export const slotName = (dir: string): string => basename(dirname(dir));
export const imagesOf = (home: string): string => join(checkoutHome(home), 'images');

/** A set-up that is under way, for which others that need the same can wait. */
export interface Making {
  key: string;
  row: string;
  /** The folder of that row's runs. */
  runs: string;
  /** Null while no process looks after the set-up, as when the Temporal worker is being replaced. */
  by: KnownProcess | null;
}

interface Lease {
  seat: string;
  at: number;
  /** The image that the slot is a copy of. */
  image?: string;
  making?: Making;
}

export interface Slot extends Partial<Lease> {
  dir: string;
  /** The record of the worktree that has the slot. */
  holder: Worktree | null;
}

/** The least recently lent come first. */
export async function listSlots(home: string): Promise<Slot[]> {
  const names = await namesIn(poolOf(home));
  const dirs = names.map((name) => join(poolOf(home), name, 'worktree')).filter((dir) => !isTaken(dir));
  const slots = dirs.map(async (dir): Promise<Slot> => {
    const lease = await loadJson<Lease>(slotFile(dir, 'lease.json'));
    // The holder's own record is the lease, so that whatever removes the record ends it.
    const record = lease && (await loadRecord(lease.seat));
    return { ...lease, dir, holder: record?.dir === dir ? record : null };
  });
  return (await Promise.all(slots)).sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
}

/** A name that no install holds by chance: its first letter keeps it out of hexadecimal digests. */
export const newSlot = (home: string): string =>
  join(poolOf(home), `w${randomInt(36 ** 6, 36 ** 7).toString(36)}`, 'worktree');

/** The idle slot that will be missed least, if one should go for a new one. */
export function spareSlot({ config }: GitWorkspace, slots: Slot[]): Slot | undefined {
  const idle = slots.filter(({ holder }) => !holder);
  // The pool holds a Worker's worktree and a probe for each row, one for the train, and one to spare.
  return idle.find(({ image }) => !image) ?? (slots.length >= 2 * config.parallel + 2 ? idle[0] : undefined);
}

export const saveLease = ({ dir, seat }: Worktree, use: Pick<Lease, 'image' | 'making'>): Promise<void> =>
  saveJson(slotFile(dir, 'lease.json'), { seat, at: Date.now(), ...use });

/** The caller holds the repository's lock. */
export async function lease(
  workspace: GitWorkspace,
  seat: string,
  dir: string,
  use: Pick<Lease, 'image' | 'making'>,
): Promise<Worktree> {
  const worktree = newWorktree(workspace, seat, dir);
  await saveLease(worktree, use);
  return saveRecord(worktree);
}

/** The images of which no slot is a copy. */
export async function unusedImages(home: string): Promise<string[]> {
  const used = new Set((await listSlots(home)).map(({ image }) => image));
  return (await namesIn(imagesOf(home))).filter((id) => !used.has(id)).map((id) => join(imagesOf(home), id));
}

/** Removes the slots that nobody has, and their images, and returns the slots. */
export function drainPool(home: string, dryRun = false): Promise<string[]> {
  const drain = async (): Promise<string[]> => {
    const idle = (await listSlots(home)).filter(({ holder }) => !holder).map(({ dir }) => dir);
    for (const dir of dryRun ? [] : idle) await removeAll(slotFile(dir, 'lease.json'), dirname(dir));
    if (!dryRun) await removeAll(...(await unusedImages(home)));
    return idle;
  };
  return dryRun ? drain() : withRepositoryLock(home, drain);
}
