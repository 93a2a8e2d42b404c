import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { handOverWorktree, shownWorktree } from '../../../adapters/worktrees/commit/taken-worktree.js';
import { sweepLeftovers } from '../../../adapters/worktrees/make/sweep.js';
import { createBench } from './bench.js';

async function take(reuse: boolean) {
  const bench = await createBench();
  const row = await bench.row({ config: { worktree: { reuse } } });
  const { dir } = await handOverWorktree(row.workspace, row.branch, 'taken');
  await bench.sh('echo mine > by-hand', dir);
  return {
    bench,
    row,
    dir,
    saveLate: (text = 'late') => bench.write(join(dir, 'late'), text),
    next: () => bench.row({ config: { worktree: { reuse } } }),
    sweep: () => sweepLeftovers({ root: bench.root, config: row.workspace.config, keeps: async () => null }),
  };
}

test.each([true, false])(
  'what is saved late in a folder that was taken is no work of a row (reuse: %s)',
  async (reuse) => {
    const { bench, row, dir, saveLate, next, sweep } = await take(reuse);
    expect(await shownWorktree(row.workspace.place)).toBe(dir);
    expect((await row.look()).changed).toEqual(['by-hand']);
    await row.sh('touch revised');
    await saveLate();
    expect((await row.look()).changed).toEqual(['by-hand', 'revised']);
    await row.retireWorktrees();

    const other = await next();
    await other.sh('touch other');
    await saveLate('later');
    expect((await other.look()).changed).toEqual(['other']);
    expect(await shownWorktree(other.workspace.place)).toBe(reuse ? null : (await other.open()).dir);

    const [{ saved }] = (await sweep()).filter((leftover) => leftover.saved);
    expect([await bench.git('show', `${saved}:late`), existsSync(dir)]).toEqual(['later', false]);
  },
);

test('a folder that was taken and parked is not lent, even where an editor makes it again after a clean', async () => {
  const { bench, row, dir, saveLate, next, sweep } = await take(true);
  const saved = await row.retireWorktrees();
  expect(await bench.git('show', `${saved}:by-hand`)).toBe('mine');
  expect((await (await next()).open()).dir).not.toBe(dir);

  expect((await sweep()).filter(({ kind, kept }) => kind === 'ref' && kept).map(({ name }) => name)).toEqual([saved]);
  await saveLate();
  expect((await (await next()).open()).dir).not.toBe(dir);
  expect(await sweep()).toContainEqual({ kind: 'worktree', name: dir, kept: expect.stringContaining('saved there') });
  expect(await bench.read(join(dir, 'late'))).toBe('late');
});

test('work that a hook refused goes on in a new folder', async () => {
  const { bench, row, saveLate } = await take(false);
  await bench.script('.git/hooks/pre-commit', 'test -f mended');
  expect((await row.look()).hookRefusal).toBeDefined();
  await saveLate();
  expect((await row.work('touch mended')).changed).toEqual(['by-hand', 'mended']);
});
