import { join } from 'node:path';
import { git, LITERAL, runGit } from '../../adapters/git/git.js';
import { changedFiles, PLAIN_DIFF } from '../../adapters/git/repository.js';
import { once } from '../../adapters/system/files.js';
import { runChecks } from '../../adapters/worktrees/check/checks.js';
import { removeWorktree } from '../../adapters/worktrees/make/worktrees.js';
import { indexLines } from '../../adapters/worktrees/merge/checkout.js';
import { editedTree } from '../../adapters/worktrees/merge/merge.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import { OPTIONAL_STEPS, type OptionalStepName } from '../../domain/agents/optional-steps/steps.js';
import { allPassed } from '../../domain/task/evidence.js';

export interface StepPreparation {
  job: Job;
  step: OptionalStepName;
  /** The same for every try at this step after one verdict. */
  key: string;
  anchor: string;
  head: string;
  checks: string[];
}

/** The copy has the head's parents, author and message, so that `git log` gives nothing away. */
async function commitCopy(
  workspace: Workspace,
  head: string,
  path: string,
  edit: (text: string) => string,
): Promise<string> {
  const { root } = workspace.place;
  const text = edit((await runGit(root, ['cat-file', 'blob', `${head}:${path}`])).stdout);
  const tree = await editedTree(workspace, head, await indexLines(root, [{ path, text }], head));
  const original = (await runGit(root, ['cat-file', 'commit', head])).stdout;
  const input = original.replace(/^tree \w+/, `tree ${tree}`).replace(/^gpgsig.*\n( .*\n)*/m, '');
  return git(root, ['hash-object', '-w', '-t', 'commit', '--stdin'], { input });
}

/** Lets an optional step prepare the commit that its agent will see. Null if the step has nothing to do. */
export function prepareOptionalStep(
  workspace: Workspace,
  { step, key, anchor, head, checks }: StepPreparation,
): Promise<{ commit: string } | null> {
  const { root, dir, probe } = workspace.place;
  return OPTIONAL_STEPS[step].prepare({
    config: workspace.config,
    changedFiles: () => changedFiles(root, anchor, head),
    patchOf: (file) => git(root, [...PLAIN_DIFF, '--unified=0', anchor, head, '--', file], LITERAL),
    commitCopy: (file, edit) => commitCopy(workspace, head, file, edit),
    passesChecks: async (commit, tryNumber) =>
      checks.length ? allPassed(await runChecks(workspace, `${key}-${tryNumber}`, commit, checks)) : null,
    clearChecks: () => removeWorktree(root, probe),
    once: (name, work) => once(join(dir, `${name}-${key}.json`), work),
  });
}
