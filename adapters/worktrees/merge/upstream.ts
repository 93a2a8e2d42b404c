import { git, gitLines } from '../../git/git.js';
import { isAncestor } from '../../git/repository.js';
import type { Workspace } from '../place/place.js';
import { openRemote } from '../place/remote.js';

// Which commits of the default branch a row holds, and what follows when one of them leaves that branch.

/** The commits that `upstream` once brought to the default branch, and that its tip no longer has. */
export async function droppedCommits(root: string, upstream: string[], tip: string): Promise<string[]> {
  const others = upstream.filter((commit) => commit !== tip);
  if (!others.length) return [];
  const input = `${[...others, `^${tip}`].join('\n')}\n`;
  return await gitLines(root, ['rev-list', '--ignore-missing', '--stdin'], { input });
}

export async function holdsAnyOf(root: string, head: string, tip: string, dropped: string[]): Promise<boolean> {
  if (!dropped.length) return false;
  const held = new Set((await git(root, ['rev-list', head, `^${tip}`])).split('\n'));
  return dropped.some((commit) => held.has(commit));
}

/** The latest commit of the default branch that a Worker has merged in or rebased on, unless the anchor has it. */
export async function takenFromDefault(
  { place: { root }, config }: Workspace,
  base: string,
  anchor: string,
  head: string,
): Promise<string | null> {
  const known = `refs/${(await openRemote(root, config)) ? 'remotes/origin' : 'heads'}/${base}`;
  const met = await git(root, ['merge-base', head, known], { expect: [1, 128] });
  return met && met !== anchor && met !== head && !(await isAncestor(root, met, anchor)) ? met : null;
}
