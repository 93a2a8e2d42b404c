import { expect, test } from 'vitest';
import { adoptBranch } from '../../activities/delivery/between-hosts.js';
import { clearAway } from '../../activities/delivery/clear-away.js';
import { pushHead } from '../../activities/delivery/publish.js';
import { adapt, rebuild, resetBranch, restack } from '../../activities/delivery/rebase.js';
import { findMovedHeads } from '../../activities/landing/ci.js';
import { advanceRoomBranch, dropRoomBranch } from '../../activities/series/room-branch.js';
import { sweepLeftovers } from '../../adapters/worktrees/make/sweep.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import { createBench } from '../adapters/worktrees/bench.js';

/** A row whose reviewed commit is on origin. */
async function deliver() {
  const bench = await createBench();
  await bench.sh('git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q');
  const row = await bench.row({ config: { host: { kind: 'git' } } });
  const { workspace, branch, anchor } = row;
  const { head } = await row.work('echo row > row');
  await bench.git('push', 'origin', branch);
  const job = { ...workspace, spec: { id: workspace.ref.row, title: 'Do it', files: [] } };
  const request = { job, branch, anchor, head, base: 'trunk', pr: { number: null, head }, key: 'k', bases: [] };
  const places = { here: '.', origin: '../origin' };
  return {
    bench,
    row,
    request,
    tips: () => bench.sh(`git rev-parse ${branch}; git -C ../origin rev-parse ${branch}`),
    commitOn: (where: keyof typeof places, script = 'echo mine > mine', message = 'Mine') =>
      bench.sh(`git checkout -q --detach ${head}; ${script}; git add -A; git commit -qm '${message}'
        git push -q ${places[where]} HEAD:refs/heads/${branch}; git rev-parse HEAD; git checkout -q trunk`),
    /** What still holds a commit after a close. */
    async holders(commit: string) {
      await sweepLeftovers({ root: bench.root, config: workspace.config, keeps: async () => null });
      return bench.git('for-each-ref', '--format=%(refname)', '--contains', commit);
    },
  };
}

test.each(['here', 'origin'] as const)(
  'no step moves, lands or deletes a branch with a commit made %s',
  async (where) => {
    const { bench, row, request, commitOn, holders } = await deliver();
    const { workspace } = row;
    const found = await commitOn(where);
    for (const step of [resetBranch, adapt, rebuild])
      await expect(step(workspace, { ...request, to: request.anchor, onDefault: true })).rejects.toMatchObject({
        found,
      });
    expect(await restack(workspace, request)).toEqual({ kind: 'head-moved', found });
    expect(await findMovedHeads(workspace, { entries: [{ ...request, row: 'R1' }] })).toEqual([
      { row: 'R1', obstacle: { kind: 'head-moved', found } },
    ]);
    await adoptBranch(workspace, request);
    const saved = await clearAway(workspace, { ...request, pr: null });
    expect(await holders(found)).toContain(saved);
    expect(await bench.git('-C', where === 'here' ? '.' : '../origin', 'rev-parse', request.branch)).toBe(found);
  },
);

test('a commit is taken in beside uncommitted edits of the same file', async () => {
  const { bench, row, commitOn } = await deliver();
  await row.sh('echo worker >> row');
  const mine = await commitOn('here', 'echo mine > mine; echo more >> row');
  expect((await row.look()).conflictMarkers).toEqual(['row']);
  const { head, changed } = await row.work('echo both > row');
  expect([changed, await bench.git('rev-parse', `${head}~`)]).toEqual([['mine', 'row'], mine]);
});

test('a pushed commit that an inspection squashes is saved, and its PR can be updated', async () => {
  const { row, request, commitOn, holders, tips } = await deliver();
  const { workspace } = row;
  const mine = await commitOn('origin', 'echo mine > mine', 'Fixes #1');
  const { head, changed } = await row.look(null, request.pr);
  await pushHead(workspace, await openRemote(workspace.place.root, workspace.config), request, head);
  expect([changed, await tips()]).toEqual([['mine', 'row'], `${head}\n${head}`]);
  expect(await holders(mine)).toMatch(/^refs\/wave\/.*\/saved\/\w+$/);
});

test('a branch that the user has checked out follows a restack, takes no unreviewed work, and is not deleted', async () => {
  const { bench, row, request } = await deliver();
  await bench.sh(`touch new; git add new; git commit -qm New; git push -q origin trunk; git checkout -q ${row.branch}`);
  const { head } = await restack(row.workspace, request);
  await expect(row.work('touch unreviewed')).rejects.toThrow('Switch to another one');
  await clearAway(row.workspace, { ...request, head, pr: null });
  expect(await bench.sh('git rev-parse HEAD; git status --porcelain')).toBe(head);
});

test("a war room's branch takes a checkout along, and a person's commit on it is neither overwritten nor deleted", async () => {
  const bench = await createBench();
  const { workspace, work } = await bench.row();
  const [first, second, third] = [await work('echo 1 > log'), await work('echo 2 > log'), await work('echo 3 > log')];
  const advance = ({ head }) => advanceRoomBranch(workspace, 'room', head);
  await advance(first);
  await bench.git('checkout', 'room');
  await advance(second);
  await dropRoomBranch(bench.root, 'room', second.head);
  expect(await bench.sh('git rev-parse room; cat log; git status --short')).toBe(`${second.head}\n2`);

  const mine = await bench.sh('git commit -qm Mine --allow-empty; git rev-parse HEAD; git checkout -q trunk');
  await expect(advance(third)).rejects.toThrow('git branch --move room NAME');
  await dropRoomBranch(bench.root, 'room', second.head);
  await bench.git('branch', '--move', 'room', 'mine');
  await advance(third);
  expect(await bench.git('rev-parse', 'mine', 'room')).toBe(`${mine}\n${third.head}`);
  await dropRoomBranch(bench.root, 'room', third.head);
  expect(await bench.git('branch', '--list', 'room')).toBe('');
});
