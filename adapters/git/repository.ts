import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { checkoutHome } from '../system/checkout-identity.js';
import { oneAtATime } from '../system/one-at-a-time.js';
import { git, gitLines, gitPaths, runGit } from './git.js';

/**
 * Two fetches would race inside git, and two leases in the pool. So they take turns: by a queue within this process,
 * and by a lock file with other processes, such as a preflight.
 */
export function withRepositoryLock<T>(root: string, work: () => Promise<T>): Promise<T> {
  return oneAtATime(`repository:${root}`, async () => {
    await mkdir(checkoutHome(root), { recursive: true });
    const release = await lock(join(checkoutHome(root), 'git'), {
      realpath: false,
      stale: 4000,
      retries: { retries: 3000, minTimeout: 20, maxTimeout: 200 },
      // After the machine has slept, the lock looks stale to its holder. At worst git then refuses, and is retried.
      onCompromised: () => {},
    });
    try {
      return await work();
    } finally {
      await Promise.allSettled([release()]);
    }
  });
}

/** The commit that a name stands for, or null. */
export async function resolveCommit(dir: string, name: string): Promise<string | null> {
  const args = ['rev-parse', '--verify', '--end-of-options', `${name}^{commit}`];
  const { exitCode, stdout } = await runGit(dir, args, { expect: [1, 128] });
  return exitCode === 0 ? stdout.trim() : null;
}

export async function isAncestor(dir: string, older: string, newer: string): Promise<boolean> {
  return (await runGit(dir, ['merge-base', older, newer], { expect: [1] })).stdout.trim() === older;
}

/** Both names of a renamed file are listed, since each has an owner. */
export function changedFiles(dir: string, from: string, to: string): Promise<string[]> {
  return gitPaths(dir, ['diff', '--name-only', '--no-renames', '-z', from, to, '--']);
}

/** Flags that keep a user's diff settings out of a patch. */
export const PLAIN_DIFF = [
  'diff',
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
  '--src-prefix=a/',
  '--dst-prefix=b/',
];

export async function listRefs(root: string, patterns: string[]): Promise<Map<string, string>> {
  const lines = await git(root, ['for-each-ref', '--format=%(refname) %(objectname)', ...patterns]);
  return new Map(lines.split('\n').map((line) => line.split(' ') as [string, string]));
}

/** Changes several refs at once, or none. Each line is a command of `git update-ref --stdin`. */
export async function updateRefs(dir: string, commands: string[]): Promise<void> {
  await runGit(dir, ['update-ref', '--stdin'], { input: `${['start', ...commands, 'commit'].join('\n')}\n` });
}

export async function recentCommits(root: string, commit: string): Promise<{ author: string; subject: string }[]> {
  const args = ['log', '-60', '--no-merges', '--no-show-signature', '--format=%an <%ae>%x00%s', commit, '--'];
  return (await gitLines(root, args)).map((line) => {
    const [author = '', subject = ''] = line.split('\0');
    return { author, subject };
  });
}

/** The refs of a local branch and of its copy from origin. */
export const localAndOrigin = (branch: string): string[] => [`refs/heads/${branch}`, `refs/remotes/origin/${branch}`];
