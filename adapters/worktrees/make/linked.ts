import { existsSync } from 'node:fs';
import { cp, readFile, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { resolveCommit } from '../../git/repository.js';
import { commonDirOf, readRepository } from '../../git/settings.js';
import { namesIn, realOrSame } from '../../system/files.js';
import type { GitWorkspace } from '../place/place.js';
import { gitDirOf, newWorktree, saveRecord, tipOf, type Worktree, type WorktreeTarget } from '../place/record.js';
import { leftRef } from '../place/row-branch.js';
import { removeAll } from './fill.js';
import { initGitDir, writeRefs } from './git-dir.js';
import { gitIn } from './worktree-git.js';

// Release 0.1.0 gave each row a linked worktree, of which git keeps a note under `.git/worktrees`. This file converts
// those of waves that are still open.

export const isLinked = (record: Worktree): boolean => record.dir === undefined;

/** Finds the note from the repository's side: the repository may have moved, or an agent removed the link. */
async function noteOf(root: string, seat: string): Promise<string | undefined> {
  const folder = join(await commonDirOf(root), 'worktrees');
  const gitFile = join(await realOrSame(dirname(seat)), basename(seat), '.git');
  for (const name of await namesIn(folder)) {
    const named = await readFile(join(folder, name, 'gitdir'), 'utf8').catch(() => '');
    if (named.trim() === gitFile) return join(folder, name);
  }
  return undefined;
}

/** Removes one worktree's note. `git worktree prune` would also drop some of the user's. */
export async function forgetLinked(root: string, seat: string): Promise<void> {
  const note = await noteOf(root, seat);
  if (note) await rm(note, { recursive: true, force: true });
}

/** Gives a linked worktree a git directory of its own, and leaves its files as they are. */
export async function convertLinked(
  workspace: GitWorkspace,
  seat: string,
  record: Worktree,
  target: WorktreeTarget,
): Promise<Worktree> {
  const { root, refs } = workspace.place;
  const repository = await readRepository(root);
  const note = await noteOf(root, seat);
  const worktree = { ...newWorktree(workspace, seat, seat), ...record };
  const gitDir = gitDirOf(worktree);
  const tip = await tipOf(workspace, target);
  const head = (note && (await resolveCommit(root, `worktrees/${basename(note)}/HEAD`))) || tip;
  const { branch } = target;
  await removeAll(gitDir);
  await initGitDir(repository, seat, gitDir, head, branch);
  const here = gitIn(workspace, worktree);
  if (note && existsSync(join(note, 'index'))) await cp(join(note, 'index'), join(gitDir, 'index'));
  else await here.run(['read-tree', head]);
  // A branch that was moved from outside left the files behind, and committing them would undo the move.
  const inspected = branch && (await resolveCommit(root, leftRef(refs)));
  const isBehind =
    inspected && (await here.run(['diff', '--cached', '--quiet', inspected, '--'], { expect: [1] })).exitCode === 0;
  if (isBehind) await writeRefs(repository, gitDir, inspected, branch);
  const converted = await saveRecord({ ...worktree, synced: isBehind ? inspected : tip });
  await forgetLinked(root, seat);
  return converted;
}
