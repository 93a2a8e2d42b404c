import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { cp, readdir, realpath, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { WaveError } from '../../../domain/base/errors.js';
import { git, gitLines, runGit } from '../../git/git.js';
import { type GitRepository, isOn, lfsFolder, readRepository } from '../../git/settings.js';
import { isFileBelow, pathWithin } from '../../system/untrusted-files.js';
import type { GitWorkspace } from '../place/place.js';
import type { WorktreeGit } from './worktree-git.js';

// An agent's commits reach the user's repository as data, which git checks as it would a stranger's push.

export const isObjectId = (text: string): boolean => /^([\da-f]{40}|[\da-f]{64})$/.test(text);

async function digestOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}

/** The hash of a file's content. Empty for anything but a plain file below the folder. */
export const digestBelow = async (dir: string, path: string): Promise<string> =>
  isFileBelow(dir, join(dir, path)) ? digestOf(join(dir, path)) : '';

async function takeLargeFiles(gitDir: string, root: string): Promise<void> {
  const folder = join(gitDir, 'lfs/objects');
  if (!existsSync(folder) || pathWithin(await realpath(gitDir), await realpath(folder)) === null) return;
  const store = join(lfsFolder(await readRepository(root)), 'objects');
  for (const name of await readdir(folder, { recursive: true })) {
    const kept = join(store, name);
    if (existsSync(kept) || (await digestBelow(folder, name)) !== basename(name)) continue;
    const draft = `${kept}.${randomUUID()}`;
    await cp(join(folder, name), draft);
    await rename(draft, kept);
  }
}

async function importPack(here: WorktreeGit, root: string, revision: string, known?: string): Promise<void> {
  const { gitDir } = here;
  const stem = join(gitDir, `out-${randomUUID()}`);
  const input = `${revision}\n${known ? `^${known}\n` : ''}`;
  const flags = ['--revs', '--local', '--quiet', '--window=0'];
  const name = await here.git(['-c', 'pack.writeReverseIndex=false', 'pack-objects', ...flags, stem], { input });
  const inputFile = `${stem}-${name}.pack`;
  if (!isObjectId(name) || !isFileBelow(gitDir, inputFile))
    throw new WaveError('The worktree gave no pack of its commits.');
  await Promise.all([runGit(root, ['unpack-objects', '--strict'], { inputFile }), takeLargeFiles(gitDir, root)]);
  await Promise.all([rm(inputFile), rm(`${stem}-${name}.idx`, { force: true })]);
}

function requireObjectId(commit: string): string {
  if (!isObjectId(commit)) throw new WaveError(`The worktree's git directory is broken: it has no commit to give.`);
  return commit;
}

/** Copies a commit from a worktree to the repository that it borrows from, at `root`. */
export async function importCommit(here: WorktreeGit, root: string, commit: string, known?: string): Promise<void> {
  if (requireObjectId(commit) !== known) await importPack(here, root, commit, known);
}

/** Copies the worktree's head, as it is after the commands that were asked for before. Returns that commit. */
export async function importHead(here: WorktreeGit, root: string, known: string): Promise<string> {
  const [head] = await Promise.all([here.git(['rev-parse', 'HEAD']), importPack(here, root, 'HEAD', known)]);
  return requireObjectId(head);
}

/** Signs the commits that are new to the repository, if its settings ask for that. Returns the head. */
export async function signNewCommits(
  { config }: GitWorkspace,
  repository: GitRepository,
  anchor: string,
  head: string,
): Promise<string> {
  const { root } = repository;
  if (head === anchor || !isOn(repository, 'commit.gpgsign')) return head;
  const args = ['rev-list', '--reverse', '--topo-order', head, '--not', anchor, '--branches', '--remotes', '--'];
  const signed = new Map<string, string>();
  for (const commit of await gitLines(root, args)) {
    const format = '--format=%T%x00%P%x00%an%x00%ae%x00%aI%x00%B';
    const fields = await git(root, ['log', '-1', '--no-show-signature', format, commit, '--']);
    const [tree = '', parents = '', name = '', email = '', date = '', input] = fields.split('\0');
    const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    const flags = parents
      .split(' ')
      .filter(Boolean)
      .flatMap((parent) => ['-p', signed.get(parent) ?? parent]);
    const options = { input, env, minutes: config.git.minutes };
    signed.set(commit, await git(root, ['commit-tree', '-S', tree, ...flags], options));
  }
  return signed.get(head) ?? head;
}
