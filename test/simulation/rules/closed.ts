// Rule 6. A task is closed with no change only after a yes, and only if its work is on the default branch.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marksOf, without } from '../contents.js';
import type { World } from '../world.js';

export async function* closed(world: World) {
  const { chronicle, cast, status, box } = world;
  for (const { id, nothingToDo, landed, pr } of status.rows) {
    const { claims, of, later } = cast.rows[id];
    const plan = readFileSync(join(box.root, later ? 'LATER.md' : 'PLAN.md'), 'utf8');
    if (!landed && plan.includes(`- [x] ${id} `)) yield ['ticked', `${id} is ticked, and has not landed.`];
    if (!nothingToDo) continue;
    const confirmed = chronicle.all('confirmed', id).at(-1);
    if (!confirmed || claims === 'false' || pr) {
      yield ['unconfirmed', `${id} is said to have nothing to do, and no Reviewer has found that.`];
      continue;
    }
    if (of && world.row(of).state === 'parked')
      yield ['no-original', `${id} is a duplicate of ${of}, which is parked.`];
    if (!landed) continue;

    const closedAt = chronicle.all('step', id).find(({ name }) => name === 'clearAway')?.at ?? Infinity;
    const hasYes = chronicle.all('yes', id).some(({ at, began }) => began < closedAt && at > confirmed.at);
    if (!cast.lands && !hasYes) yield ['no-yes', `Nobody said to close ${id}.`];
    const onMain = chronicle.all(['merged', 'main-moved']).findLast(({ at }) => at < closedAt)?.marks ?? [];
    const lacking = without(marksOf(of ?? '', confirmed.marks), onMain).filter((mark) => !mark.includes(' fit'));
    if (lacking.length) yield ['too-early', `${id} was closed while the default branch lacked [${lacking}].`];
  }
}
