// A row that adds one package needs a set-up of its own, which would download all the others again. So that set-up
// starts with the downloads of the default branch's.

import { realpathSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { attempt } from 'es-toolkit';
import { runGit } from '../../git/git.js';
import type { Workspace } from '../place/place.js';
import { cacheOf, type Worktree } from '../place/record.js';
import { removeAll } from './fill.js';
import { imageDir, listImages } from './images.js';
import { copyInto } from './pristine.js';

/** The parts of a cache that hold only what a registry sent, and nothing that was built from the project's files. */
const DOWNLOADS = [
  'npm_config_cache/_cacache',
  'npm_config_store_dir',
  'yarn_global_folder/cache',
  'xdg_cache_home/yarn',
  'xdg_cache_home/pip/http-v2',
  'cargo_home/registry/cache',
  'gomodcache/cache/download',
];

/** Node's package managers cache a local package as they do a download, and would then not read it again. */
async function hasLocalPackages(root: string, commit: string): Promise<boolean> {
  const search = ['grep', '-qE', '"(file|exec):|\\.t(ar\\.)?gz"', commit, '--', '*package.json'];
  return (await runGit(root, search, { expect: [1] })).exitCode === 0;
}

/** Only a set-up of the default branch is a source, so no row can put a package in another's cache. */
export async function copyDownloads({ place, watch }: Workspace, worktree: Worktree, commit: string): Promise<void> {
  const images = await listImages(place.home);
  const image = images.find((each) => each.own.length === 0 && each.worktree.repo === worktree.repo);
  if (!image) return;
  const [from, to] = [cacheOf({ dir: imageDir(place.home, image.id) }), cacheOf(worktree)];
  // An install script may have left a link that leads out of the cache.
  const isOwn = (folder: string): boolean => realpathSync(join(from, folder)) === join(realpathSync(from), folder);
  const folders = DOWNLOADS.filter((folder) => attempt(() => isOwn(folder))[1]);
  if (folders.length === 0 || (await hasLocalPackages(place.root, commit))) return;
  try {
    for (const folder of folders) {
      await mkdir(dirname(join(to, folder)), { recursive: true });
      await copyInto(dirname(join(to, folder)), [join(from, folder)], watch.signal);
    }
  } catch {
    // The image may have been removed meanwhile. The set-up then downloads everything.
    await removeAll(to);
  }
}
