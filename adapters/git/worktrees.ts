import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { WaveError } from '../../domain/errors.js';
import { loadJson, saveJson } from '../system/files.js';
import type { Workspace } from '../workspace/place.js';
import { runShell } from '../workspace/shell.js';
import { git, gitPaths } from './git.js';
import { resolveCommit, updateRefs, withRepositoryLock } from './repository.js';
import { forgetWorktree, noteOf, relinkWorktrees } from './worktree-notes.js';

/** What Wave knows of a worktree that it finished making. It lies beside the worktree, out of an agent's way. */
export interface WorktreeRecord {
  id: string;
  /** The branch or commit that it was made for. */
  target: string;
  ready: boolean;
  /** Files from `worktree.copy`. */
  copied: string[];
  /** Untracked files and folders that the set-up made, and that git does not ignore. */
  generated: string[];
}

const recordPath = (dir: string): string => `${dir}.json`;
export const worktreeRecord = (dir: string): Promise<WorktreeRecord | null> => loadJson(recordPath(dir));

const commonDirs = new Map<string, string>();

export async function commonDirOf(root: string): Promise<string> {
  const common = commonDirs.get(root) ?? (await git(root, ['rev-parse', '--path-format=absolute', '--git-common-dir']));
  commonDirs.set(root, common);
  return common;
}

const dropNote = async (root: string, dir: string): Promise<void> => forgetWorktree(await commonDirOf(root), dir);

/** Mends the links from the worktrees at or below `folder` to the repository. */
export const repairWorktrees = async (root: string, folder: string): Promise<void> =>
  relinkWorktrees(await commonDirOf(root), folder);

export async function removeWorktree(root: string, dir: string): Promise<void> {
  await rm(recordPath(dir), { force: true });
  await rm(dir, { recursive: true, force: true });
  await withRepositoryLock(root, () => dropNote(root, dir));
}

/** Finds the worktree, or makes it: also where the folder was deleted by hand, or a crash left half of one. */
export async function ensureWorktree(
  { place: { root, refs }, config }: Pick<Workspace, 'place' | 'config'>,
  dir: string,
  target: { branch: string } | { commit: string },
): Promise<WorktreeRecord> {
  const name = 'branch' in target ? target.branch : target.commit;
  const known = await worktreeRecord(dir);
  if (known?.target === name && existsSync(dir)) {
    if (!existsSync((await noteOf(dir)) ?? '')) await repairWorktrees(root, dir);
    return known;
  }

  await rm(recordPath(dir), { force: true });
  await rm(dir, { recursive: true, force: true });
  await mkdir(dirname(dir), { recursive: true });
  // Forced, since the user may have the branch checked out too.
  const args = ['worktree', 'add', '--force', ...('commit' in target ? ['--detach'] : []), dir, name];
  await withRepositoryLock(root, async () => {
    await dropNote(root, dir);
    const add = (): Promise<string> => git(root, args, { minutes: config.git.minutes });
    await add().catch(async (error) => {
      // Someone has deleted the branch.
      const kept =
        'branch' in target && !(await resolveCommit(root, name)) && (await resolveCommit(root, `${refs}/kept/head`));
      if (!kept) throw error;
      await updateRefs(root, [`create refs/heads/${name} ${kept}`]);
      return add();
    });
  });
  const record = { id: randomUUID().slice(0, 8), target: name, ready: false, copied: [], generated: [] };
  await saveJson(recordPath(dir), record);
  return record;
}

async function copyFiles(root: string, dir: string, patterns: string[]): Promise<string[]> {
  if (!patterns.length) return [];
  const files = await gitPaths(root, ['ls-files', '--others', '-z', '--', ...patterns]);
  for (const file of files) await cp(join(root, file), join(dir, file), { recursive: true, dereference: true });
  return files;
}

export class SetUpError extends WaveError {}

/** Copies `worktree.copy` and runs `worktree.setup`, unless that is done. */
export async function setUp(workspace: Workspace, dir: string, record: WorktreeRecord, key: string): Promise<void> {
  const { copy, setup } = workspace.config.worktree;
  if (record.ready || copy.length + setup.length === 0) return;
  const copied = await copyFiles(workspace.place.root, dir, copy);
  await saveJson(recordPath(dir), { ...record, copied });

  for (const [index, command] of setup.entries()) {
    const { ok, excerpt } = await runShell(workspace, `setup-${record.id}-${key}-${index + 1}`, command, dir);
    if (!ok) throw new SetUpError(`The set-up command \`${command}\` failed:\n${excerpt}`);
  }
  const untracked = ['ls-files', '--others', '--exclude-standard', '--directory', '--no-empty-directory', '-z'];
  const generated = setup.length ? await gitPaths(dir, untracked) : [];
  await saveJson(recordPath(dir), { ...record, copied, generated, ready: true });
}

/** A checkout of a commit, set up for checks and review. */
export async function ensureProbe(workspace: Workspace, commit: string, key: string): Promise<void> {
  const { probe } = workspace.place;
  await setUp(workspace, probe, await ensureWorktree(workspace, probe, { commit }), key);
}
