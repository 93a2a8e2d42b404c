import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { cp, rename, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { setupInputs } from '../../domain/row/setup-inputs.js';
import { defaultBranch } from '../git/default-branch.js';
import { git, gitPaths } from '../git/git.js';
import { changedFiles } from '../git/repository.js';
import type { Repository } from '../git/settings.js';
import { readRepository } from '../git/settings.js';
import { loadJson, saveJson } from '../system/files.js';
import type { Workspace } from '../workspace/place.js';
import { untrackedFiles } from './copied-files.js';
import { fill, readTree, removeAll } from './fill.js';
import { inheritedSettings, link, writeRefs } from './git-dir.js';
import { hooksStamp } from './hooks.js';
import { inside } from './inside.js';
import type { Stamps } from './pristine.js';
import { foldersOf, keepPristine, removeStrangers, restorePristine } from './pristine.js';
import type { Site, Worktree } from './record.js';
import { gitDirOf, loadRecord, saveRecord } from './record.js';
import { setUp } from './set-up.js';
import type { Prepared, Recipe } from './slots.js';
import { leaseSlot, serves, slotFile } from './slots.js';

// With `worktree.reuse`, a worktree is set up once and lent to row after row, each time as the set-up left it.

async function inputsAt({ config }: Site, repository: Repository, commit: string): Promise<string> {
  const { root } = repository;
  const isInput = setupInputs(config.worktree);
  const entries = (await gitPaths(root, ['ls-tree', '-r', '-z', commit])).filter(
    (entry) => entry.startsWith('160000') || isInput(entry.slice(entry.indexOf('\t') + 1)),
  );
  const copies = (await untrackedFiles(root, config.worktree.copy)).map((file) => [
    file,
    statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs,
  ]);
  const all = [root, config.worktree.setup, entries, copies, inheritedSettings(repository), hooksStamp(repository)];
  return createHash('sha256').update(JSON.stringify(all)).digest('hex');
}

/** Only a set-up that ran on a commit of the default branch may serve other rows. */
async function recipeFor(site: Site, repository: Repository, commit: string): Promise<Recipe> {
  const { root, dir } = site.place;
  const [inputs, base] = await Promise.all([inputsAt(site, repository, commit), defaultBranch(root, site.config)]);
  const args = [
    'rev-list',
    '--boundary',
    '--ignore-missing',
    commit,
    '--not',
    `refs/heads/${base}`,
    `refs/remotes/origin/${base}`,
    '--',
  ];
  const own = await git(root, args);
  const at = own ? /^-(\w+)/m.exec(own)?.[1] : commit;
  const isShared = at === commit || (at !== undefined && (await inputsAt(site, repository, at)) === inputs);
  return isShared ? { inputs, at, owner: null } : { inputs, at: commit, owner: dir };
}

/** Whether the commit has touched a path that the set-up also wrote. */
async function collides(root: string, { at }: Prepared, stamps: Stamps, commit: string): Promise<boolean> {
  if (at === commit || !stamps.length) return false;
  const kept = new Map(stamps);
  const keptFolders = foldersOf(kept.keys());
  const changed = await changedFiles(root, at, commit);
  const isKeptFile = (path: string): boolean => kept.get(path)?.startsWith('folder') === false;
  return changed.some((path) => kept.has(path) || keptFolders.has(path)) || [...foldersOf(changed)].some(isKeptFile);
}

const trackedIn = (site: Site, worktree: Worktree): Promise<string[]> =>
  inside(site, worktree).paths(['ls-files', '-z']);

const EXACTLY = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true };

/** Git finds altered files by this, so it must be one that no agent has had. */
async function keepIndex(worktree: Worktree): Promise<void> {
  const kept = slotFile(worktree.dir, 'index');
  await cp(join(gitDirOf(worktree), 'index'), `${kept}.new`, EXACTLY);
  await rename(`${kept}.new`, kept);
}

async function prepare(
  workspace: Workspace,
  repository: Repository,
  leased: Worktree,
  recipe: Recipe,
  key: string,
): Promise<Prepared> {
  const { dir } = leased;
  const target = `${recipe.at} for set-up ${key}`;
  let worktree = leased;
  if (worktree.target !== target) {
    await removeAll(slotFile(dir, 'prepared.json'), dir, gitDirOf(leased));
    worktree = await saveRecord({
      ...(await fill(workspace, repository, { ...leased, submodules: {} }, recipe.at)),
      target,
    });
  }
  const { copied, generated, rewritten, submodules } = await setUp(workspace, repository, worktree, key);
  await removeAll(slotFile(dir, 'files'), slotFile(dir, 'git'));
  const tracked = new Set(await trackedIn(workspace, worktree));
  await saveJson(
    slotFile(dir, 'stamps.json'),
    await keepPristine(dir, slotFile(dir, 'files'), tracked, Object.keys(rewritten)),
  );
  // The set-up may have installed hooks.
  await cp(gitDirOf(worktree), slotFile(dir, 'git'), EXACTLY);
  await keepIndex(worktree);
  const prepared = { ...recipe, copied, generated, rewritten, submodules };
  await saveJson(slotFile(dir, 'prepared.json'), prepared);
  return prepared;
}

const stampsOf = async ({ dir }: Worktree): Promise<Stamps> =>
  (await loadJson<Stamps>(slotFile(dir, 'stamps.json'))) ?? [];

/** Leaves nothing of the last borrower: not a file, ignored or not, and not its git directory. */
async function renew(
  site: Site,
  repository: Repository,
  worktree: Worktree,
  commit: string,
  branch?: string,
): Promise<void> {
  const [{ dir }, gitDir] = [worktree, gitDirOf(worktree)];
  const stamps = await stampsOf(worktree);
  await removeAll(gitDir);
  await cp(slotFile(dir, 'git'), gitDir, EXACTLY);
  await cp(slotFile(dir, 'index'), join(gitDir, 'index'), EXACTLY);
  await writeRefs(repository, gitDir, commit, branch);
  link(repository.common, dir, gitDir);
  await removeStrangers(dir, new Set(['.git', ...(await trackedIn(site, worktree)), ...stamps.map(([path]) => path)]));
  await readTree(site, repository, inside(site, worktree), commit);
  await keepIndex(worktree);
  const restored = await restorePristine(dir, slotFile(dir, 'files'), stamps);
  if (restored.some(([, stamp], index) => stamp !== stamps[index]?.[1]))
    await saveJson(slotFile(dir, 'stamps.json'), restored);
}

/** Lends a prepared worktree at a commit. A second call after a crash goes on in the same slot. */
export async function borrow(
  workspace: Workspace,
  seat: string,
  commit: string,
  branch: string | undefined,
  key: string,
): Promise<Worktree> {
  const { root, dir: row } = workspace.place;
  const repository = await readRepository(root);
  const recipe = await recipeFor(workspace, repository, commit);
  const worktree = (await loadRecord(seat)) ?? (await leaseSlot(workspace, seat, recipe));
  const found = await loadJson<Prepared>(slotFile(worktree.dir, 'prepared.json'));
  let prepared = serves(found, recipe) ? found : await prepare(workspace, repository, worktree, recipe, key);
  if (await collides(root, prepared, await stampsOf(worktree), commit))
    prepared = await prepare(workspace, repository, worktree, { ...recipe, at: commit, owner: row }, `${key}-own`);
  await renew(workspace, repository, worktree, commit, branch);
  await rm(seat, { force: true });
  await symlink(worktree.dir, seat);
  const { copied, generated, rewritten, submodules } = prepared;
  return saveRecord({
    ...worktree,
    copied,
    generated,
    rewritten,
    submodules,
    target: branch ?? commit,
    synced: commit,
    ready: true,
  });
}
