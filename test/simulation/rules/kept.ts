// Rule 3. Every row that is called landed is on the default branch, and no person's commit is unreachable.

import { git } from '../../../adapters/git/git.js';
import { marksOf, without } from '../contents.js';
import type { World } from '../world.js';

export async function* kept(world: World) {
  const { chronicle, status, mainRepository, box } = world;
  const onMain = await world.marksAt(world.mainTip(), mainRepository);
  for (const { id, head } of status.rows.filter(({ state }) => state === 'landed')) {
    const missing = without(marksOf(id, await world.marksAt(head)), onMain);
    if (missing.length) yield ['not-on-main', `${id} is called landed, and the default branch lacks [${missing}].`];
  }
  const commits = chronicle.all('committed');
  if (!commits.length) return;
  const reachable = await Promise.all(
    [...new Set([box.root, mainRepository])].map((folder) => git(folder, ['rev-list', '--all'])),
  );
  for (const { commit, row, word } of commits)
    if (!reachable.join().includes(commit) && !onMain.includes(`${row} ${word}`))
      yield ['commit-lost', `No ref holds the commit that a person put on ${row ?? 'the default branch'}.`];
}
