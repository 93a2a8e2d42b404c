import { cp, mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { setupInputs } from '../../../domain/config/setup-inputs.js';
import { untrackedFiles } from '../../git/copied-files.js';
import { git } from '../../git/git.js';
import { changedFiles, localAndOrigin } from '../../git/repository.js';
import { type GitRepository, readRepository } from '../../git/settings.js';
import { listTree, MODE } from '../../git/trees.js';
import { defaultBranch } from '../../project/default-branch.js';
import { shortDigest } from '../../system/digest.js';
import { loadJson, modifiedAt, saveJson } from '../../system/files.js';
import type { GitWorkspace, Workspace } from '../place/place.js';
import type { WorktreeTarget } from '../place/record.js';
import { cacheOf, gitDirOf, loadRecord, nameOf, saveRecord, tipOf, type Worktree } from '../place/record.js';
import { fill, removeAll } from './fill.js';
import { linkGitDir, settingsDigest, writeRefs } from './git-dir.js';
import { foldersOf, keepPristine, removeAllBut, restorePristine, type Stamps } from './pristine.js';
import { setUp } from './set-up.js';
import { leaseSlot, type PreparedSlot, type SetUpKey, serves, slotFile } from './slots.js';
import { gitIn } from './worktree-git.js';

// With `worktree.reuse`, a worktree is set up once and lent to row after row, each time as the set-up left it.

async function inputsAt({ config }: GitWorkspace, repository: GitRepository, commit: string): Promise<string> {
  const { root } = repository;
  const isInput = setupInputs(config.worktree);
  const tree = await listTree(root, commit, [], '-r');
  const entries = tree.filter(({ mode, path }) => mode === MODE.submodule || isInput(path)).map(({ line }) => line);
  const copies = (await untrackedFiles(root, config.worktree.copy)).map((file) => [file, modifiedAt(join(root, file))]);
  return shortDigest([root, config.worktree.setup, config.sandbox, entries, copies, settingsDigest(repository)]);
}

/** Only a set-up that ran on a commit of the default branch may serve other rows. */
async function setUpKeyFor(workspace: GitWorkspace, repository: GitRepository, commit: string): Promise<SetUpKey> {
  const { root, dir } = workspace.place;
  const [inputs, base] = await Promise.all([
    inputsAt(workspace, repository, commit),
    defaultBranch(root, workspace.config),
  ]);
  const args = ['rev-list', '--boundary', '--ignore-missing', commit, '--not', ...localAndOrigin(base), '--'];
  const own = await git(root, args);
  const at = own ? /^-(\w+)/m.exec(own)?.[1] : commit;
  const isShared = at === commit || (at !== undefined && (await inputsAt(workspace, repository, at)) === inputs);
  return isShared ? { inputs, at, owner: null } : { inputs, at: commit, owner: dir };
}

/** Whether the commit has touched a path that the set-up also wrote. */
async function collides(root: string, { at }: PreparedSlot, stamps: Stamps, commit: string): Promise<boolean> {
  if (at === commit || !stamps.length) return false;
  const kept = new Map(stamps);
  const keptFolders = foldersOf(kept.keys());
  const changed = await changedFiles(root, at, commit);
  const isKeptFile = (path: string): boolean => kept.get(path)?.startsWith('folder') === false;
  return changed.some((path) => kept.has(path) || keptFolders.has(path)) || [...foldersOf(changed)].some(isKeptFile);
}

const trackedIn = (workspace: GitWorkspace, worktree: Worktree): Promise<string[]> =>
  gitIn(workspace, worktree).paths(['ls-files', '-z']);

const EXACTLY = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true };

/** Keeps a copy of the index. Git finds altered files by the index, so it must be one that no agent has had. */
async function keepIndex(worktree: Worktree): Promise<void> {
  const kept = slotFile(worktree.dir, 'index');
  await cp(join(gitDirOf(worktree), 'index'), `${kept}.new`, EXACTLY);
  await rename(`${kept}.new`, kept);
}

async function prepare(
  workspace: Workspace,
  repository: GitRepository,
  leased: Worktree,
  wanted: SetUpKey,
  key: string,
): Promise<PreparedSlot> {
  const { dir } = leased;
  const target = `${wanted.at} for set-up ${key}`;
  let worktree = leased;
  if (worktree.target !== target) {
    await removeAll(slotFile(dir, 'prepared.json'), dir, gitDirOf(leased), cacheOf(leased));
    const filled = await fill(workspace, repository, { ...leased, submodules: {} }, wanted.at);
    worktree = await saveRecord({ ...filled, target });
  }
  const prepared = { ...wanted, worktree: await setUp(workspace, worktree, key) };
  const [files, cache] = [slotFile(dir, 'pristine-files'), slotFile(dir, 'pristine-cache')];
  await removeAll(files, cache, slotFile(dir, 'pristine-git'));
  await mkdir(cacheOf(worktree), { recursive: true });
  const tracked = new Set(await trackedIn(workspace, worktree));
  await saveJson(`${files}.json`, await keepPristine(dir, files, tracked, Object.keys(prepared.worktree.rewritten)));
  await saveJson(`${cache}.json`, await keepPristine(cacheOf(worktree), cache, new Set(), []));
  // The set-up may have installed hooks.
  await cp(gitDirOf(worktree), slotFile(dir, 'pristine-git'), EXACTLY);
  await keepIndex(worktree);
  await saveJson(slotFile(dir, 'prepared.json'), prepared);
  return prepared;
}

const stampsOf = async (copy: string): Promise<Stamps> => (await loadJson<Stamps>(`${copy}.json`)) ?? [];

/** Makes a folder hold its pristine files, and of all others only those that are `spared`. */
async function restore(folder: string, copy: string, spared: string[], between?: () => Promise<void>): Promise<void> {
  const stamps = await stampsOf(copy);
  await mkdir(folder, { recursive: true });
  await removeAllBut(folder, new Set([...spared, ...stamps.map(([path]) => path)]));
  await between?.();
  const restored = await restorePristine(folder, copy, stamps);
  if (restored.some(([, stamp], index) => stamp !== stamps[index]?.[1])) await saveJson(`${copy}.json`, restored);
}

/** Leaves nothing of the last borrower: not a file, ignored or not, and not its git directory. */
async function renew(
  workspace: GitWorkspace,
  repository: GitRepository,
  worktree: Worktree,
  commit: string,
  branch?: string,
): Promise<void> {
  const [{ dir }, gitDir] = [worktree, gitDirOf(worktree)];
  await removeAll(gitDir);
  await cp(slotFile(dir, 'pristine-git'), gitDir, EXACTLY);
  await cp(slotFile(dir, 'index'), join(gitDir, 'index'), EXACTLY);
  await writeRefs(repository, gitDir, commit, branch);
  linkGitDir(repository.common, dir, gitDir);
  await restore(cacheOf(worktree), slotFile(dir, 'pristine-cache'), []);
  await restore(dir, slotFile(dir, 'pristine-files'), ['.git', ...(await trackedIn(workspace, worktree))], async () => {
    await gitIn(workspace, worktree).readTree(repository, commit);
    await keepIndex(worktree);
  });
}

/** Lends a prepared worktree at a commit. A second call after a crash goes on in the same slot. */
export async function borrow(
  workspace: Workspace,
  seat: string,
  target: WorktreeTarget,
  key: string,
): Promise<Worktree> {
  const commit = await tipOf(workspace, target);
  const { root, dir: row } = workspace.place;
  const repository = await readRepository(root);
  const wanted = await setUpKeyFor(workspace, repository, commit);
  const worktree = (await loadRecord(seat)) ?? (await leaseSlot(workspace, seat, wanted));
  const found = await loadJson<PreparedSlot>(slotFile(worktree.dir, 'prepared.json'));
  let prepared = serves(found, wanted) ? found : await prepare(workspace, repository, worktree, wanted, key);
  if (await collides(root, prepared, await stampsOf(slotFile(worktree.dir, 'pristine-files')), commit))
    prepared = await prepare(workspace, repository, worktree, { ...wanted, at: commit, owner: row }, `${key}-own`);
  await renew(workspace, repository, worktree, commit, target.branch);
  return saveRecord({ ...prepared.worktree, id: worktree.id, seat, target: nameOf(target), synced: commit });
}
