import { basename } from 'node:path';
import { matchesFile } from '../../../domain/base/files.js';
import { clip } from '../../../domain/base/text.js';
import type { TakenNumber } from '../../../domain/row/delivery.js';
import { sharedGlobs } from '../../../domain/task/conflicts.js';
import { numberedFolder, takenNumbers } from '../../../domain/wave/landing/numbered-files.js';
import { listTree } from '../../git/trees.js';
import type { Workspace } from '../place/place.js';
import type { MergedChange } from './dependencies.js';

const MOST_NUMBERS = 10;

/** The numbers that `onto` has, and that `merged` takes again. `merged` is `onto` with the change of `head`. */
export async function findTakenNumbers(
  { place: { root }, config }: Workspace,
  { onto, head, merged }: { onto: string; head: string; merged: MergedChange },
): Promise<TakenNumber[]> {
  const changed = merged.changed.filter(numberedFolder);
  const folders = changed.flatMap((file) =>
    matchesFile(sharedGlobs(config), file) ? [] : (numberedFolder(file) ?? []),
  );
  const taken: TakenNumber[] = [];
  for (const folder of new Set(folders)) {
    const namesIn = async (tree: string): Promise<string[]> =>
      (await listTree(root, tree, [folder])).map(({ path }) => basename(path));
    const [before, after, seen] = await Promise.all([namesIn(onto), namesIn(merged.tree), namesIn(head)]);
    for (const text of takenNumbers({ path: folder, before, after, seen }))
      taken.push({ folder, text: clip(text, 500) });
  }
  return taken.slice(0, MOST_NUMBERS);
}
