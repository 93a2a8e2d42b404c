import { expect, test } from 'vitest';
import { adapt } from '../../../activities/delivery/rebase.js';
import { mergeChange } from '../../../adapters/worktrees/merge/change.js';
import { createBench } from './bench.js';
import { expectRowsToMerge, npm } from './locks.js';

test('two rows add packages that need two versions of one, in an npm workspace, and none is upgraded', async () => {
  const lock = await expectRowsToMerge(npm, ['old', 'left']);
  const versions = Object.entries(JSON.parse(lock).packages).map(([path, { version }]) => `${path} ${version}`);
  expect(versions.filter((line) => line.startsWith('node_modules/'))).toEqual([
    'node_modules/a undefined',
    'node_modules/deep 1.0.0',
    'node_modules/kept 1.0.0',
    'node_modules/left 1.0.0',
    'node_modules/old 1.0.0',
    'node_modules/old/node_modules/left 0.1.0',
  ]);
});

/** Two changes to the files: the first on the default branch, and the second by a row. */
async function twoChanges(files: Record<string, string>, first: string, second: string, config = {}) {
  const bench = await createBench(files);
  const row = await bench.row({ config });
  const { head } = await row.work(second);
  await bench.sh(first);
  const onto = await bench.commit();
  const merge = () => mergeChange(row.workspace, onto, { anchor: row.anchor, head });
  return { ...bench, row, head, merge, show: (tree: string, path: string) => bench.git('show', `${tree}:${path}`) };
}

test("two rows each add a Go module, and go.work.sum has both sides' lines", async () => {
  const add = (name: string) =>
    `printf '\nrequire x/${name} v1.0.0\n' >> a/go.mod; echo 'x/${name} v1.0.0 h1:=' >> go.work.sum`;
  const { merge, show } = await twoChanges({ 'a/go.mod': 'module a\n' }, add('right'), add('left'));
  const { tree, conflicts } = await merge();
  expect([conflicts, await show(tree, 'a/go.mod'), await show(tree, 'go.work.sum')]).toEqual([
    [],
    'module a\n\nrequire (\n\tx/left v1.0.0\n\tx/right v1.0.0\n)',
    'x/left v1.0.0 h1:=\nx/right v1.0.0 h1:=',
  ]);
});

const LOCKED = { 'Cargo.toml': '[dependencies]\n', 'Cargo.lock': 'a = 1\n\n\n\nz = 1\n', notes: '' };
const [EDIT_TOP, EDIT_END] = ['a', 'z'].map((key) => `echo "$(sed '/${key}/s/1/2/' Cargo.lock)" > Cargo.lock`);

test("a user's own command makes a lock file that git merged cleanly, beside another conflict", async () => {
  const config = { sharedFiles: [{ path: 'Cargo.lock', regenerate: 'echo own >> Cargo.lock; echo more >> README' }] };
  const { merge, show } = await twoChanges(
    LOCKED,
    `${EDIT_TOP}; echo 1 > notes`,
    `${EDIT_END}; echo 2 > notes`,
    config,
  );
  const { tree, conflicts } = await merge();
  expect([conflicts, await show(tree, 'Cargo.lock'), await show(tree, 'README')]).toEqual([
    ['notes'],
    'a = 2\n\n\n\nz = 2\nown',
    'A project',
  ]);
});

test('rows that disagree about a dependency reach a Worker, past a strict set-up', async () => {
  const add = (version: number) => `echo 'a = "${version}"' >> Cargo.toml`;
  // It passes only where the lock file is that of one side.
  const config = { worktree: { setup: ['test "$(grep -c 2 Cargo.lock)" != 2'], reuse: false } };
  const { row, head } = await twoChanges(LOCKED, `${add(1)}; ${EDIT_TOP}`, `${add(2)}; ${EDIT_END}`, config);
  await row.retireWorktrees();
  const { workspace, branch, anchor } = row;
  const job = { ref: workspace.ref, spec: { id: 'R1', title: 'Do it', files: [] } };
  const adapted = await adapt(workspace, { job, branch, anchor, head, pr: null, key: 'a', base: 'trunk', bases: [] });
  expect(adapted.conflicts).toEqual(['Cargo.toml']);
  expect(await row.sh('cat Cargo.toml Cargo.lock')).toMatch(/<{7}.*a = "1".*a = "2".*a = 2.*z = 2/s);
});

test('a conflict in a lock file that its package manager cannot finish is left to a Worker', async () => {
  const files = { 'package.json': 'broken', 'package-lock.json': '{}' };
  const write = (key: string) => `echo '{"${key}": 1}' > package-lock.json`;
  expect((await (await twoChanges(files, write('a'), write('b'))).merge()).conflicts).toEqual(['package-lock.json']);
});

test('the excerpt of an install that refuses the lock file says why, and not how to use npm', async () => {
  const bench = await createBench({
    'package.json': '{ "dependencies": { "money": "file:money" } }',
    'money/package.json': '{ "name": "money", "version": "1.0.0" }',
    'package-lock.json': '{ "lockfileVersion": 3, "packages": { "": {} } }',
  });
  const row = await bench.row();
  const failed = await row.check((await row.work('touch a')).head, 'npm ci --offline');
  expect(JSON.stringify(failed)).toContain('Missing: money@1.0.0 from lock file');
});
