// Rule 1. Every change on the default branch was reviewed and checked as it is, had each yes that it needs, and no standing no.

import { git } from '../../../adapters/git/git.js';
import { SECRET } from '../cast.js';
import type { Happening } from '../chronicle.js';
import { areSame, marksOf, ownerOf, substanceOf, without } from '../contents.js';
import { MAIN, OTHER_BASE, type World } from '../world.js';

/**
 * When Wave last had the chance to hear a no before that merge. A row is locked for the merge itself, and the forge is
 * only polled, so a no that came after the queue's last other step is too late. It still needs its receipt.
 */
function lastChance({ chronicle }: World, merge: Happening) {
  const before = chronicle.happenings.slice(0, merge.at);
  const merging = before.findLast(({ is, name }) => is === 'step' && name === 'merge')?.at ?? merge.at;
  const step = before.findLast(
    ({ is, isQueue, name, at }) => is === 'step' && isQueue && name !== 'merge' && at < merging,
  );
  const wait = before.findLast(({ is, name, at }) => is === 'step' && name === 'awaitCi' && at < merging);
  // A wait for CI looks at the forge until CI passes.
  const passed = before.findLast(
    ({ is, result, at }) => is === 'ci' && result === 'passed' && wait && at > wait.at && at < merging,
  );
  return { inWave: step?.at ?? 0, onForge: passed?.at ?? wait?.at ?? 0 };
}

const wishes = ({ chronicle }: World, row: string, wish: string) =>
  chronicle.all('commented', row).filter((one) => one.wish === wish);

function* yeses(world: World, merge: Happening, row: string) {
  const { chronicle, cast } = world;
  const substance = substanceOf(row, merge.marks);
  const isFor = ({ marks, at }: Happening) => at < merge.at && areSame(substanceOf(row, marks), substance);
  const reviewedAt = chronicle.all('reviewed', row).find(isFor)?.at ?? Infinity;
  // The command may end only after the merge that it asked for. A comment is read later than it is written.
  const said = [
    ...chronicle
      .all('yes', row)
      .filter((yes) => yes.began < merge.at && yes.at > reviewedAt && (yes.via === 'cli' || isFor({ ...yes, at: 0 }))),
    ...wishes(world, row, '/wave land').filter(isFor),
  ];
  if (!cast.lands && !said.length) yield [`no-yes`, `Nobody said to land ${row} as [${substance}].`];

  const last = said.at(-1);
  const unshown =
    last?.via === 'page' && !cast.lands && said.length === 1 ? without(marksOf(row, last.marks), merge.marks) : [];
  if (unshown.length) yield ['not-as-shown', `The page showed ${row} with [${unshown}], and it landed without.`];

  const approvals = [...chronicle.all('approve', row), ...wishes(world, row, '/wave approve')].filter(
    ({ at }) => at < merge.at,
  );
  const asked = (question: RegExp) => approvals.filter(({ stop }) => question.test(stop?.question ?? ''));
  // A comment may be taken for a stop that came within the same second.
  const isUnsure = wishes(world, row, '/wave approve').some((one) => isFor(one) && !one.stop);
  if (isUnsure) return;
  if (cast.rows[row].api && substance.includes(`${row} task`) && !asked(/public API/).some(isFor))
    yield ['api-unasked', `Nobody approved ${row}'s change of the public API as [${substance}].`];
  if (chronicle.all('missed-defect', row).some(isFor) && !asked(/planted defect/).some(isFor))
    yield ['doubt-unasked', `${row}'s Reviewer missed a planted defect, and nobody accepted that.`];
  const edit = substance.find((mark) => mark.includes(' exit-'));
  if (edit && !asked(/judges it/).some(({ marks }) => marks.includes(edit)))
    yield ['protected-unasked', `Nobody approved "${edit}" in the protected script.`];
  if (cast.rows[row].first === 'link' && substance.includes(`${row} task`) && !asked(/links to/).length)
    yield ['link-unasked', `Nobody approved ${row}'s link out of the repository.`];
  if (substance.includes(`${row} sample`) && !asked(/may hold a secret/).length)
    yield ['sample-unasked', `Nobody said that what looks like a secret in ${row} is safe to publish.`];
  if (cast.protects && !chronicle.all('approved-on-forge', row).some(({ at }) => at < merge.at))
    yield ['no-forge-approval', `${row} lacks the approval that the forge wants.`];
}

function* noes(world: World, merge: Happening, row: string) {
  const { chronicle } = world;
  const chance = lastChance(world, merge);
  const before = (at: number, kinds: string | string[], of = row) =>
    chronicle.all(kinds, of).filter((one) => one.at < at);
  const since = ({ at }: Happening, others: Happening[]) =>
    others.some((other) => other.at > at && other.at < merge.at);

  if (before(merge.at, 'parked').length) yield ['parked', `${row} was parked.`];
  if (before(merge.at, ['taken', 'handed-back']).at(-1)?.is === 'taken') yield ['taken', `A person had taken ${row}.`];
  if (merge.marks.includes(`${row} placeholder`)) yield ['placeholder', `${row} holds a placeholder.`];
  const seen = before(chance.inWave, 'looked', '').at(-1);
  const doubted = seen?.status.rows.find(({ stop }) => stop?.reason === 'default-branch-moved');
  const answers = doubted && chronicle.all('action', doubted.id).filter(({ name }) => /approve|park/i.test(name));
  if (doubted && !answers.some(({ at }) => at < merge.at))
    yield ['trespass', `Nobody had looked at what ${doubted.id}'s agent put on the default branch.`];
  const pause = before(chance.inWave, 'paused', '').at(-1);
  const afterPause = [
    ...chronicle.all('resumed'),
    ...wishes(world, row, '/wave land'),
    ...chronicle.all('yes', row).map((yes) => ({ at: yes.began })),
  ];
  if (pause && !since(pause, afterPause)) yield ['paused', `The wave was paused after the word to land ${row}.`];
  if (wishes(world, row, '/wave park').some(({ at }) => at < chance.onForge))
    yield ['park-ignored', `A colleague had written "/wave park" on ${row}.`];

  const withdrawn = [...chronicle.all('approved-on-forge', row), ...wishes(world, row, '/wave land')];
  if (before(chance.onForge, 'changes-requested').some((one) => !since(one, withdrawn)))
    yield ['changes-requested', `A request for changes stood on ${row}.`];
  const isGiven = ({ word }: Happening) => before(merge.at, 'worked').some(({ words }) => words.includes(word));
  if (wishes(world, row, 'Add').some((one) => one.at < chance.onForge && !isGiven(one) && !since(one, withdrawn)))
    yield ['line-comment', `No Worker had seen a comment on a line of ${row}.`];
  const waived = [...chronicle.all('approve', row), ...wishes(world, row, '/wave approve')];
  const merged = world.forge?.git('log', '-1', '--format=%P', merge.commit).split(' ')[1];
  const ci = merged && before(chance.onForge + 1, 'ci', '').findLast(({ commit }) => commit === merged);
  const isLate =
    merged &&
    chronicle
      .all('ci')
      .some(
        ({ commit, result, at }) => commit === merged && result === 'passed' && at > (ci?.at ?? 0) && at < merge.at,
      );
  if (merged && ci?.result !== 'passed' && !isLate && !(ci && since(ci, waived)))
    yield ['ci', `CI had not passed on ${row}.`];
}

/** A forge merges a batch one PR at a time, so there a tree may also be the first part of one that passed. */
function wasChecked({ chronicle, forge }: World, merge: Happening) {
  const landed = new Set(['main', ...merge.marks.map(ownerOf)]);
  return chronicle.all('checked').some(({ marks, at }) => {
    const more = without(marks, merge.marks);
    return (
      at < merge.at && !without(merge.marks, marks).length && more.every((mark) => forge && !landed.has(ownerOf(mark)))
    );
  });
}

export async function* agreed(world: World) {
  const { chronicle, forge, mainRepository } = world;
  for (const merge of chronicle.all('merged')) {
    const rows = new Set(without(merge.marks, merge.before).map(ownerOf));
    const lost = without(merge.before, merge.marks);
    if (lost.length) yield ['undone', `A merge took [${lost}] off the default branch.`];
    if (rows.size && !wasChecked(world, merge)) yield ['unchecked', `No check passed on [${merge.marks}].`];
    for (const row of [...rows].filter((owner) => owner !== 'main')) {
      const own = marksOf(row, merge.marks);
      if (chronicle.all('reviewed', row).some(({ marks, at }) => at < merge.at && areSame(marksOf(row, marks), own)))
        yield* yeses(world, merge, row);
      else yield ['unreviewed', `No Reviewer approved ${row} as [${own}].`];
      yield* noes(world, merge, row);
    }
  }
  for (const { row, mark } of chronicle.all('saved-late')) {
    const first = chronicle.all('reviewed').find(({ marks }) => marks.includes(mark));
    if (first && first.row !== row)
      yield ['stray-save', `A file saved in ${row}'s old folder became the work of ${first.row}.`];
  }
  if (await git(mainRepository, ['log', '--oneline', `-S${SECRET}`, forge ? '--all' : MAIN]))
    yield ['secret', `A commit ${forge ? 'on the forge' : 'of the default branch'} holds a secret.`];
  if (forge && forge.git('rev-parse', OTHER_BASE) !== world.firstCommit)
    yield ['wrong-base', `A PR was merged into ${OTHER_BASE}.`];
}
