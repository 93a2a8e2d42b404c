import { UsageError } from '../../domain/base/errors.js';
import type { Config } from '../../domain/config/config.js';
import { git } from '../git/git.js';
import { resolveCommit } from '../git/repository.js';

const CUSTOMARY = ['main', 'master', 'trunk'];

async function askGit(root: string): Promise<string> {
  const refs = await git(root, [
    'for-each-ref',
    '--format=%(HEAD)%(refname) %(symref)',
    'refs/heads/',
    'refs/remotes/origin/HEAD',
  ]);
  const ofOrigin = /^ refs\/remotes\/origin\/HEAD refs\/remotes\/origin\/(.+)$/m.exec(refs)?.[1];
  if (ofOrigin) return ofOrigin;
  // With no origin, git keeps no default: the branches that exist, and the one checked out, are all that it knows.
  const current = /^\*refs\/heads\/(\S+)/m.exec(refs)?.[1];
  const customary = CUSTOMARY.filter((name) => refs.includes(`refs/heads/${name} `));
  const branch = customary.length === 1 ? customary[0] : current;
  if (branch) return branch;
  throw new UsageError(
    refs
      ? 'Git cannot tell which branch is the default. Set "defaultBranch" in wave.config.json.'
      : 'This repository has no commit yet. Make one first.',
  );
}

export async function defaultBranch(root: string, config: Config): Promise<string> {
  return config.defaultBranch ?? askGit(root);
}

/** The tip of the default branch in this clone. */
export async function localTip(root: string, branch: string): Promise<string> {
  const tip =
    (await resolveCommit(root, `refs/heads/${branch}`)) ?? (await resolveCommit(root, `refs/remotes/origin/${branch}`));
  if (tip) return tip;
  throw new UsageError(
    `There is no branch "${branch}". Set "defaultBranch" in wave.config.json to the one that rows start from.`,
  );
}
