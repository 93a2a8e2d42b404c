// Finds the earlier rows of a train that keep an entry from joining it.

import pMap from 'p-map';
import { git, LITERAL } from '../../adapters/git/git.js';
import { changedFiles } from '../../adapters/git/repository.js';
import { mergeChange } from '../../adapters/worktrees/merge/change.js';
import { mergeTrees } from '../../adapters/worktrees/merge/merge.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import type { EntryCommit, QueueJob } from '../common/queue-job.js';
import { withTree } from './join.js';

/** An entry, and the train that it did not join. */
export interface Misfit {
  job: QueueJob;
  tip: string;
  entry: EntryCommit;
  batch: { row: string; head: string; commit: string }[];
}

export interface Clash extends Misfit {
  files: string[];
  /** The folders in which the entry repeats a number. */
  folders: string[];
}

async function touching(root: string, { tip, batch }: Misfit, paths: string[]): Promise<Misfit['batch']> {
  const args = ['rev-list', '--first-parent', `${tip}..${batch.at(-1)?.commit}`, '--', ...paths];
  const touched = paths.length ? await git(root, args, LITERAL) : '';
  return batch.filter(({ commit }) => touched.includes(commit));
}

/** The earlier rows that together have all of an entry's change. Empty if the default branch has it. */
export async function findSameChange(workspace: Workspace, misfit: Misfit): Promise<string[]> {
  const [{ root }, { tip, entry, batch }] = [workspace.place, misfit];
  async function hasIt(commit: string): Promise<boolean> {
    const { tree, conflicts } = await mergeChange(workspace, commit, entry);
    return !conflicts.length && tree === (await withTree(root, commit)).tree;
  }
  if (await hasIt(tip)) return [];
  const suspects = await touching(root, misfit, await changedFiles(root, entry.anchor, entry.head));
  for (const { row, head } of suspects) if (await hasIt(head)) return [row];
  return (suspects.length ? suspects : batch).map(({ row }) => row);
}

/** The earlier rows that an entry must be adapted to. Empty if it clashes only with the default branch. */
export async function findOpponents({ place: { root } }: Workspace, clash: Clash): Promise<string[]> {
  const { tip, entry, batch, files, folders } = clash;
  const clashes = async (commit: string): Promise<boolean> =>
    (await mergeTrees(root, commit, entry.head)).conflicts.some((file) => files.includes(file));
  async function conflicting(): Promise<Clash['batch']> {
    const suspects = await touching(root, clash, files);
    const clashing = await pMap(suspects, async (member) => ((await clashes(member.head)) ? [member] : []), {
      concurrency: 2,
    });
    if (clashing.flat().length || (await clashes(tip))) return clashing.flat();
    // No single row conflicts: either several do together, or a rename hides the file.
    return suspects.length ? suspects : batch;
  }
  // To find a free number, a Worker must see every row that has taken one.
  const found = [...(files.length ? await conflicting() : []), ...(await touching(root, clash, folders))];
  return batch.filter((member) => found.includes(member)).map(({ row }) => row);
}
