import { join } from 'node:path';
import { WaveError } from '../../../domain/base/errors.js';
import { matchesFile } from '../../../domain/base/files.js';
import type { Config } from '../../../domain/config/config.js';
import { someFiles } from '../../../domain/task/evidence.js';
import { copyUntracked } from '../../git/copied-files.js';
import { LITERAL } from '../../git/git.js';
import { changedFiles } from '../../git/repository.js';
import { shortDigest } from '../../system/digest.js';
import { once, saveText } from '../../system/files.js';
import { importCommit } from '../make/import-commits.js';
import { runShell } from '../make/shell.js';
import { gitIn } from '../make/worktree-git.js';
import { ensureWorktree, removeWorktree } from '../make/worktrees.js';
import type { Workspace } from '../place/place.js';

type SharedFile = Exclude<Config['sharedFiles'][number], string>;

export const sharedFileOf = ({ sharedFiles }: Config, file: string): SharedFile | undefined =>
  sharedFiles.filter((entry) => typeof entry !== 'string').find(({ path }) => matchesFile([path], file));

/** Git settings under which a merge keeps both sides' lines in these files. */
export async function unionSettings({ place }: Workspace, files: string[]): Promise<string[]> {
  const patterns = files.map((file) => JSON.stringify(`/${file.replace(/[\\*?[]/g, '\\$&')}`));
  const path = join(place.dir, 'union.attributes');
  await saveText(path, patterns.map((pattern) => `${pattern} merge=union\n`).join(''));
  // With diff3, lines that both sides added, such as a heading, would come twice.
  return [`core.attributesFile=${path}`, 'merge.conflictStyle=merge'];
}

/** The tree, after the commands have made these files again. */
export async function regenerate(
  workspace: Workspace,
  { onto, tree, files }: { onto: string; tree: string; files: string[] },
  commands: string[],
): Promise<string> {
  const { root, dir } = workspace.place;
  const checkout = join(dir, 'merge');
  const key = shortDigest([tree, ...commands], 12);
  // A command may give another file each time, and a train that is joined again must be the tree that passed.
  const made = await once(join(dir, `regenerated-${key}.json`), async () => {
    const worktree = await ensureWorktree(workspace, checkout, { commit: onto });
    const [{ id }, here] = [worktree, gitIn(workspace, worktree)];
    try {
      // The tree is read only once, or a retry would undo the work of a command that it does not run again.
      await once(join(dir, `regenerate-${id}-${key}.json`), async () => {
        await here.run(['read-tree', '--reset', '-u', tree]);
        // An ignored file such as .npmrc may name the registry.
        await copyUntracked(root, worktree.dir, workspace.config.worktree.copy);
        return {};
      });
      for (const [index, command] of commands.entries()) {
        const { ok, excerpt } = await runShell(workspace, `regenerate-${id}-${key}-${index + 1}`, command, worktree);
        if (!ok) throw new RegenerateError(`\`${command}\` could not regenerate ${someFiles(files)}:\n${excerpt}`);
      }
      await here.run(['add', '--force', '--', ...files], LITERAL);
      const result = await here.git(['write-tree']);
      await importCommit(here, root, result, onto);
      // The command's code is a row's, and nobody reviews what it makes.
      const others = (await changedFiles(root, tree, result)).filter((file) => !files.includes(file));
      if (others.length)
        throw new RegenerateError(`Regenerating ${someFiles(files)} also staged ${someFiles(others)}.`);
      return { tree: result };
    } finally {
      if (!workspace.watch.signal.aborted) await removeWorktree(root, checkout);
    }
  });
  return made.tree;
}

export class RegenerateError extends WaveError {}
