// With `worktree.reuse`, the set-up runs once for all commits that give it the same inputs (images.ts). Each worktree is
// a copy of its result in a slot of the pool (slots.ts), and is put back as it was for the next row (renew.ts). Whoever
// needs a set-up that is under way waits for it.

import { mkdir, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withRepositoryLock } from '../../git/repository.js';
import { type GitRepository, readRepository } from '../../git/settings.js';
import { hasLiveRun } from '../../processes/end-runs.js';
import { isAlive, processIdentity } from '../../processes/processes.js';
import { shortDigest } from '../../system/digest.js';
import type { Workspace } from '../place/place.js';
import type { WorktreeTarget } from '../place/record.js';
import { nameOf, saveRecord, tipOf, type Worktree } from '../place/record.js';
import { copyDownloads } from './downloads.js';
import { fill, removeAll } from './fill.js';
import { describeWanted, type Image, imageDir, isOutdated, listImages, type Wanted } from './images.js';
import { setUpImage } from './new-image.js';
import { emptySlot, renew } from './renew.js';
import { noting } from './row-commands.js';
import {
  imagesOf,
  lease,
  listSlots,
  type Making,
  newSlot,
  type Slot,
  saveLease,
  spareSlot,
  unusedImages,
} from './slots.js';

/** How long others wait for a set-up that nothing looks after. A new Temporal worker takes it up sooner. */
const PATIENCE_MS = 45_000;
const POLL_MS = 250;

interface Borrowing {
  workspace: Workspace;
  seat: string;
  wanted: Wanted;
  /** The target that the record has while this try at the set-up runs. */
  attempt: string;
  making: Making;
  /** Whether each image that has been looked at serves the commit. */
  serves: Map<string, boolean>;
  /** For each slot with a set-up under way, when that was last seen to be looked after. */
  seen: Map<string, number>;
}

type Turn =
  | { is: 'copy'; worktree: Worktree; image: Image }
  | { is: 'set-up'; worktree: Worktree }
  | { is: 'wait'; worktree: Worktree; making: Making };

async function isUnderWay({ seen }: Borrowing, dir: string, { by, runs }: Making): Promise<boolean> {
  if (!seen.has(dir) || (by && (await isAlive(by))) || (await hasLiveRun(runs))) seen.set(dir, Date.now());
  return Date.now() - (seen.get(dir) ?? 0) < PATIENCE_MS;
}

/** Decides what the borrower does next, and leases the slot for it. The caller holds the repository's lock. */
async function nextTurn(borrowing: Borrowing): Promise<Turn> {
  const { workspace, seat, wanted, attempt, making, serves } = borrowing;
  const { home } = workspace.place;
  const all = await listSlots(home);
  const begun = all.find((slot) => slot.making && slot.holder?.seat === seat && slot.holder.target === attempt)?.holder;
  if (begun) {
    await saveLease(begun, { making });
    return { is: 'set-up', worktree: begun };
  }
  const slots = all.map((slot): Slot => (slot.holder?.seat === seat ? { ...slot, holder: null } : slot));
  const images = await listImages(home);
  for (const image of images)
    if (!serves.has(image.id)) serves.set(image.id, !(await isOutdated(workspace, image, wanted)));
  const serving = images.filter(({ id }) => serves.get(id));

  const copy = slots.findLast(({ holder, image }) => !holder && serving.some(({ id }) => id === image));
  const image = serving.find(({ id, isPortable }) => (copy ? id === copy.image : isPortable));
  if (image) {
    const dir = (copy ?? spareSlot(workspace, slots))?.dir ?? newSlot(home);
    return { is: 'copy', worktree: await lease(workspace, seat, dir, { image: image.id }), image };
  }
  // Where a set-up cannot be copied, nothing is gained by waiting for another.
  for (const { dir, holder, making: other } of serving.length ? [] : slots) {
    if (holder && other?.key === making.key && (await isUnderWay(borrowing, dir, other)))
      return { is: 'wait', worktree: holder, making: other };
  }
  // A set-up gets a slot with a new name, since that becomes its image's.
  const [spare, dir] = [spareSlot(workspace, slots), newSlot(home)];
  if (spare) await rename(dirname(spare.dir), dirname(dir));
  return { is: 'set-up', worktree: await lease(workspace, seat, dir, { making }) };
}

/** Runs the set-up, and makes its slot an image. Returns the slot that the borrower has for a copy of it. */
async function makeImage(
  { workspace, seat, wanted, attempt, making }: Borrowing,
  repository: GitRepository,
  leased: Worktree,
  key: string,
): Promise<{ worktree: Worktree; image: Image }> {
  const { place, watch } = workspace;
  let image: Image;
  try {
    if (leased.target !== attempt) {
      await emptySlot(leased.dir);
      await copyDownloads(workspace, leased, wanted.commit);
    }
    const filled =
      leased.target === attempt
        ? leased
        : await saveRecord({ ...(await fill(workspace, repository, leased, wanted.commit)), target: attempt });
    image = await setUpImage(workspace, filled, wanted, key);
  } catch (error) {
    // A Temporal worker that is being replaced leaves the set-up running, for the next to attach to.
    const goesOn = watch.signal.aborted && watch.withdrawn?.() === false;
    await saveLease(leased, goesOn ? { making: { ...making, by: null } } : {});
    throw error;
  }
  const [worktree, unused] = await withRepositoryLock(place.home, async () => {
    await mkdir(imagesOf(place.home), { recursive: true });
    await rename(dirname(leased.dir), dirname(imageDir(place.home, image.id)));
    // Nothing is left at the path that the set-up ran in, so a path that was not re-pointed leads into no worktree.
    const dir = image.isPortable ? newSlot(place.home) : leased.dir;
    return [await lease(workspace, seat, dir, { image: image.id }), await unusedImages(place.home)];
  });
  await removeAll(...unused);
  return { worktree, image };
}

/** Lends a worktree that is set up for a commit. A second call after a crash goes on with a set-up that it had begun. */
export async function borrow(
  workspace: Workspace,
  seat: string,
  target: WorktreeTarget,
  key: string,
): Promise<Worktree> {
  const { place, ref, watch } = workspace;
  const [commit, repository] = [await tipOf(workspace, target), await readRepository(place.root)];
  const wanted = await describeWanted(workspace, repository, commit);
  const by = { pid: process.pid, identity: await processIdentity(process.pid) };
  const making = { key: shortDigest([wanted.inputs, wanted.own.length && commit]), row: ref.row, runs: place.runs, by };
  const attempt = `${commit} for set-up ${key}`;
  const borrowing: Borrowing = { workspace, seat, wanted, attempt, making, serves: new Map(), seen: new Map() };
  const ask = (): Promise<Turn> => withRepositoryLock(place.home, () => nextTurn(borrowing));

  let turn = await ask();
  while (turn.is === 'wait') {
    const {
      worktree: other,
      making: { row, runs },
    } = turn;
    turn = await noting(place, `Waiting for the same set-up in ${row}`, { runs, id: other.id }, async () => {
      for (;;) {
        await sleep(POLL_MS, undefined, { signal: watch.signal });
        const next = await ask();
        if (next.is !== 'wait' || next.worktree.id !== other.id) return next;
      }
    });
  }
  const { worktree: leased, image } =
    turn.is === 'copy' ? turn : await makeImage(borrowing, repository, turn.worktree, key);
  const worktree = { ...image.worktree, id: leased.id, seat, dir: leased.dir, target: nameOf(target), synced: commit };
  await noting(place, 'Copying what the set-up made', null, () =>
    renew(workspace, repository, worktree, image, { commit, branch: target.branch }),
  );
  return saveRecord({ ...worktree, setUpFor: commit });
}
