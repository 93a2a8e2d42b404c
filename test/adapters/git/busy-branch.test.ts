import { beforeAll, expect, test } from 'vitest';
import { adoptEdits, fastForward } from '../../../adapters/worktrees/merge/checkout.js';
import { Config } from '../../../domain/config/config.js';
import { createBench } from '../worktrees/bench.js';

let bench: Awaited<ReturnType<typeof createBench>>;
beforeAll(async () => {
  bench = await createBench();
  await bench.sh(`
    write() { echo $2 > $1; git add $1; git commit -qm "Write $2"; }
    git checkout -qb other; write README other; git checkout -q trunk; write README one; write README two; git tag from
    git checkout -qb topic; write topic topic; git checkout -q --detach from; write row row; git tag to`);
  return bench.dispose;
});

async function landDuring(script: string, undo: string, move = fastForward) {
  await bench.sh(`git checkout -qB trunk from; { ${script}; } || true`);
  const [from, to] = (await bench.git('rev-parse', 'from', 'to')).split('\n');
  const workspace = { place: { root: bench.root }, config: Config.parse({}) };
  const said = await move(workspace, 'trunk', from, to).then(
    () => 'moved',
    ({ message }) => message,
  );
  await bench.sh(undo);
  return [said, (await bench.git('rev-parse', 'trunk')) === to];
}

test.each([
  ['a rebase', 'git rebase other', 'git rebase --abort'],
  ['a rebase', 'git rebase --apply other', 'git rebase --abort'],
  ['a rebase', 'git checkout -q topic; git rebase --update-refs other', 'git rebase --abort'],
  [
    'a rebase',
    'git checkout -q topic; git worktree add -q ../second trunk; git -C ../second rebase other',
    'git worktree remove --force ../second',
  ],
  ['a merge', 'git merge other', 'git merge --abort'],
  ['a cherry-pick', 'git cherry-pick other', 'git cherry-pick --abort'],
  ['a revert', 'git revert --no-commit HEAD', 'git revert --abort'],
  ['`git am`', 'git format-patch -1 --stdout other | git am', 'git am --abort'],
  ['a bisect', 'git bisect start HEAD HEAD~2', 'git bisect reset'],
])('a branch is not moved during %s: %s', async (operation, script, undo) => {
  expect(await landDuring(script, undo)).toEqual([expect.stringContaining(`in the middle of ${operation}`), false]);
});

test('a record commit waits too', async () => {
  const adopt = (...args) => adoptEdits(...args, '');
  expect(await landDuring('git rebase other', 'git rebase --abort', adopt)).toEqual([
    expect.stringContaining('a rebase'),
    false,
  ]);
});

test.each([
  ['git checkout -q --detach', 'true'],
  ['git checkout -q topic; git rebase other', 'git rebase --abort'],
  ['git checkout -q topic; git merge other', 'git merge --abort'],
])('work that leaves the branch alone holds nothing up: %s', async (script, undo) => {
  expect(await landDuring(script, undo)).toEqual(['moved', true]);
});
