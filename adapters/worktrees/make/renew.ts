// Makes a slot hold an image's set-up and a commit's files, and nothing else.

import { cp, mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { GitRepository } from '../../git/settings.js';
import { requireDiskSpace } from '../../system/disk.js';
import { loadJson, namesIn, saveJson } from '../../system/files.js';
import type { Workspace } from '../place/place.js';
import { cacheOf, gitDirOf, type Worktree } from '../place/record.js';
import { removeAll } from './fill.js';
import { linkGitDir, writeRefs } from './git-dir.js';
import { contentsOf, type Image, imageDir } from './images.js';
import { copyInto, removeAllBut, restorePristine, type Stamps, stampsOf, untouchedAmong } from './pristine.js';
import { repoint } from './repoint.js';
import { slotFile, slotName } from './slots.js';
import { gitIn } from './worktree-git.js';

const EXACTLY = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true };

interface SlotStamps {
  image: string;
  files: Stamps;
  cache: Stamps;
  /** Git compares times in whole seconds, and would miss an edit that was made right after the copy. */
  tracked: Stamps;
}

/** Keeps a copy of the index, since the next checkout must start from one that no agent has had. */
async function keepIndex(worktree: Worktree): Promise<void> {
  const kept = slotFile(worktree.dir, 'index');
  await cp(join(gitDirOf(worktree), 'index'), `${kept}.new`, EXACTLY);
  await rename(`${kept}.new`, kept);
}

export async function emptySlot(dir: string): Promise<void> {
  const names = (await namesIn(dirname(dir))).filter((name) => name !== 'lease.json');
  await removeAll(slotFile(dir, 'stamps.json'), ...names.map((name) => join(dirname(dir), name)));
}

/** Leaves nothing of the last borrower: not a file, ignored or not, and not its git directory. */
export async function renew(
  workspace: Workspace,
  repository: GitRepository,
  worktree: Worktree,
  image: Image,
  { commit, branch }: { commit: string; branch?: string },
): Promise<void> {
  const [{ dir }, gitDir, cache] = [worktree, gitDirOf(worktree), cacheOf(worktree)];
  const source = { dir: imageDir(workspace.place.home, image.id) };
  const contents = await contentsOf(workspace.place.home, image.id);
  const pointers = new Set(contents.pointers.map((path) => join(dirname(dir), path)));
  const adjust = (path: string): void => {
    if (pointers.has(path)) repoint(path, image.id, slotName(dir));
  };
  const restore = (folder: string, from: string, stamps: Stamps): Promise<Stamps> =>
    restorePristine(folder, from, stamps, (path) => adjust(join(folder, path)));
  const here = gitIn(workspace, worktree);

  async function restoreGitDir(): Promise<void> {
    await removeAll(gitDir);
    await cp(gitDirOf(source), gitDir, EXACTLY);
    for (const path of pointers) if (path.startsWith(`${gitDir}/`)) adjust(path);
    await writeRefs(repository, gitDir, commit, branch);
    linkGitDir(repository.common, dir, gitDir);
  }

  const known = await loadJson<SlotStamps>(slotFile(dir, 'stamps.json'));
  let stamps: Omit<SlotStamps, 'tracked'>;
  if (known?.image === image.id) {
    stamps = known;
    await restoreGitDir();
    await cp(slotFile(dir, 'index'), join(gitDir, 'index'), EXACTLY);
    await mkdir(cache, { recursive: true });
    await removeAllBut(cache, new Set(contents.cache));
    stamps.cache = await restore(cache, cacheOf(source), stamps.cache);
    await removeAllBut(dir, new Set(['.git', ...contents.files, ...untouchedAmong(dir, known.tracked)]));
  } else {
    await emptySlot(dir);
    requireDiskSpace([dirname(dir)]);
    await copyInto(dirname(dir), [source.dir, cacheOf(source)], workspace.watch.signal);
    await restoreGitDir();
    const unstamped = (paths: string[]): Stamps => paths.map((path) => [path, '']);
    stamps = {
      image: image.id,
      files: await restore(dir, source.dir, unstamped(contents.files)),
      cache: await restore(cache, cacheOf(source), unstamped(contents.cache)),
    };
    // Git would otherwise write each file again, and tools that compare times would take the install for outdated.
    await here.run(['update-index', '-q', '--ignore-submodules', '--refresh'], { expect: [1] });
  }
  const listed = await here.readTree(repository, commit, ['ls-files', '-z']);
  await keepIndex(worktree);
  const files = await restore(dir, source.dir, stamps.files);
  const tracked = stampsOf(dir, listed.split('\0').filter(Boolean));
  await saveJson(slotFile(dir, 'stamps.json'), { ...stamps, files, tracked });
}
