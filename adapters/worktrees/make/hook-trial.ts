import { hasHook, readRepository } from '../../git/settings.js';
import { blockedIn } from '../../processes/run-folder.js';
import type { Workspace } from '../place/place.js';
import type { Worktree } from '../place/record.js';
import { refreshSettings } from './fill.js';
import { runShell } from './shell.js';

/** The hooks that run when Wave commits. `commit-msg` is given the last commit's message. */
const TRIALS = {
  'pre-commit': 'git hook run --ignore-missing pre-commit',
  'commit-msg':
    'git log -1 --format=%B >"$WAVE_SCRATCH/message" && git hook run --ignore-missing commit-msg -- "$WAVE_SCRATCH/message"',
};
const LACKS_A_PROGRAM = /(: |command |` )not found|No module named|An unexpected error has occurred|\(exit code 127\)/;

/** Wave commits without CI set. The hook of lefthook passes when it cannot find lefthook, having checked nothing. */
const strictly = (command: string): string =>
  `unset CI; said=$(${command} 2>&1); code=$?; printf '%s\\n' "$said"
case $said in *"find lefthook"*) exit 127;; *) exit $code;; esac`;

const adviceFor = (output: string): string =>
  output.includes('pre-commit.log')
    ? '\nRun `pre-commit install-hooks` in your checkout. Wave uses what that installs.'
    : '';

export async function hasCommitHooks(root: string): Promise<boolean> {
  const repository = await readRepository(root);
  return Object.keys(TRIALS).some((name) => hasHook(repository, name));
}

/**
 * Runs the user's hooks with nothing staged, and says which of them cannot work in a worktree. A hook may well object
 * to such a commit, so a failure counts only where the sandbox blocked something or a program is missing.
 */
export async function tryHooks(workspace: Workspace, found: Worktree): Promise<string | null> {
  const repository = await readRepository(workspace.place.root);
  const worktree = await refreshSettings(repository, found);
  for (const [name, command] of Object.entries(TRIALS).filter(([hook]) => hasHook(repository, hook))) {
    const { ok, excerpt, log } = await runShell(workspace, `hook-${name}`, strictly(command), worktree);
    if (!ok && (blockedIn(log).length || LACKS_A_PROGRAM.test(excerpt)))
      return `Your ${name} hook cannot run in a fresh worktree:\n${excerpt}${adviceFor(excerpt)}`;
  }
  return null;
}
