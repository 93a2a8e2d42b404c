import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Remote } from '../../../adapters/worktrees/place/remote.js';
import { githubToken } from '../../support/made-up.js';
import { createBench } from './bench.js';

const SCAFFOLD = 'git init -q site && echo page > site/index.html';

test.each([
  ['with no commit', SCAFFOLD],
  ['with a commit', `${SCAFFOLD} && git -C site add . && git -C site commit -qm Start`],
  [
    'and commits the link',
    `${SCAFFOLD} && git -C site add . && git -C site commit -qm Start && git add . && git commit -qm Site`,
  ],
  ['inside another', `${SCAFFOLD} && git init -q site/theme`],
  ['after deleting the git directory', `rm -r "$(git rev-parse --git-dir)" && ${SCAFFOLD}`],
  ['over the worktree itself', 'rm .git && git init -q && mkdir site && echo page > site/index.html'],
])('a Worker that runs git init %s has its files committed', async (_, script) => {
  const row = await (await createBench()).row();
  expect((await row.work(script)).changed).toEqual(['site/index.html']);
});

async function withSubmodule() {
  const bench = await createBench();
  await bench.library('lib');
  await bench.sh('git submodule -q add ../lib lib && git commit -qm Library');
  return bench;
}

test.each([
  ['commits', 'echo more >> lib/run.sh && git -C lib commit -qam More && git commit -qam Bump'],
  ['edits', 'echo more >> lib/run.sh'],
])('a Worker that %s in a submodule is stopped, and may go on once the kept commit is pushed', async (_, script) => {
  const bench = await withSubmodule();
  const row = await bench.row();
  const { stranded } = await row.work(script);
  await bench.sh(/`(.+)`/.exec(stranded[0])[1]);
  expect(await bench.git('-C', '../lib', 'show', 'BRANCH:run.sh')).toContain('more');
  const again = await row.look();
  expect([again.stranded, again.changed]).toEqual([undefined, ['lib']]);
  expect(await row.check(again.head, 'grep more lib/run.sh')).toEqual([]);
});

test('a secret in a submodule is named, and no push of it is advised', async () => {
  const row = await (await withSubmodule()).row();
  const { stranded } = await row.work(`echo ${githubToken('submodule')} >> lib/run.sh`);
  expect(stranded).toEqual([expect.stringMatching(/^[^`]*do not push it: run\.sh holds [^`]*$/)]);
});

test("an edit in a submodule outlasts a parked row, and the set-up's files there are no edit", async () => {
  const bench = await withSubmodule();
  const row = await bench.row({ config: { worktree: { setup: ['touch lib/built'] } } });
  expect((await row.work('touch a')).stranded).toBeUndefined();
  await row.sh('echo more >> lib/run.sh');
  await row.retireWorktrees();
  expect(
    await bench.sh('cd lib && git show $(git for-each-ref --format="%(refname)" refs/wave/saved):run.sh'),
  ).toContain('more');
});

test.each([false, true])(
  "the set-up's rewrite is left out, unless the Worker goes further (reuse: %s)",
  async (reuse) => {
    const bench = await createBench({ lock: 'name: project\n', stale: '' });
    const config = { worktree: { reuse, setup: ['echo "name: worktree" > lock; rm stale'] } };
    const [left, committed, further] = [
      await bench.row({ config }),
      await bench.row({ config }),
      await bench.row({ config }),
    ];
    expect((await left.work('grep worktree lock && touch a')).changed).toEqual(['a']);
    const { head } = await committed.work('touch a && git add -A && git commit -qm All');
    expect(await bench.git('log', '--format=%s', `trunk..${head}`, '--', 'lock', 'stale')).toBe('');
    expect((await further.work('echo left-pad >> lock')).changed).toEqual(['lock']);
  },
);

test('a huge file and a link that leaves the repository are misfits, unless the row names them', async () => {
  const bench = await createBench();
  const script =
    'truncate -s 120M data.bin; ln -s "$PWD/README" here; ln -s ../x up; ln -s README fine; git add -A; git commit -qm All';
  const row = await bench.row({ owns: ['**'] });
  expect((await row.work(script)).misfits.map(({ text }) => text.split(' ', 3).join(' '))).toEqual([
    'data.bin has 120',
    'here links to',
    'up links to',
  ]);
  const { head, misfits } = await row.work('git rm -q data.bin here up && git commit -qm Less');
  expect([misfits, await bench.git('log', '--format=%s', head, '--', 'data.bin')]).toEqual([undefined, '']);
  expect((await (await bench.row({ owns: ['data.bin', 'here', 'up'] })).work(script)).misfits).toBeUndefined();
});

test('a yes to the misfits that one question holds lets no further one through', async () => {
  const row = await (await createBench()).row();
  const { misfits } = await row.work('for name in a b c d e f g h i j k; do ln -s ../x $name; done');
  row.admitted.push(...misfits.map(({ key }) => key));
  expect((await row.look()).misfits.map(({ text }) => text[0])).toEqual(['k']);
});

test('a submodule whose address is a folder of this machine is a misfit', async () => {
  const bench = await createBench();
  await bench.library('lib');
  const { misfits } = await (await bench.row()).work(`git submodule -q add ${bench.outside('lib')} lib`);
  expect(misfits[0].text).toMatch(/\.gitmodules names a folder of this machine/);
});

test('a file in Git LFS is whole in the probe, and its object outlasts the worktree and reaches origin', async () => {
  const bench = await createBench();
  await bench.sh('git lfs install && git lfs track "*.bin" && echo old > old.bin && git add -A && git commit -qm LFS');
  const row = await bench.row();
  const { head, misfits } = await row.work('grep old old.bin && truncate -s 60M data.bin');
  await row.retireWorktrees();
  expect([misfits, await row.check(head, 'test $(wc -c < data.bin) -gt 60000000')]).toEqual([undefined, []]);
  await bench.sh(`git init -q --bare ../origin && git remote add origin file://${bench.outside('origin')}`);
  await new Remote(bench.root, 1, null).push('wave/R1', head, null);
  expect(await bench.sh('find ../origin/lfs/objects -type f | wc -l')).toBe('2');
});

test("a named file that only this machine's ignore list hides is committed", async () => {
  const bench = await createBench({ '.gitignore': 'secret\n' });
  await bench.write('.git/info/exclude', '*.cfg\n');
  const row = await bench.row({ owns: ['app.cfg', 'secret'] });
  expect((await row.work('touch app.cfg mine.cfg secret')).changed).toEqual(['app.cfg']);
});

test('commits, stashes, side branches and uncommitted files all outlast the worktree', async () => {
  const bench = await createBench();
  const row = await bench.row();
  await row.sh(`
    git checkout -qb side && touch side && git add . && git commit -qm Side && git checkout -q ${row.branch}
    for n in 1 2; do echo $n > README; git stash -q; done
    touch done && git add . && git commit -qm Done && ${SCAFFOLD}`);
  expect(await bench.git('show', `${await row.retireWorktrees()}:site/index.html`)).toBe('page');
  expect(await bench.git('log', '-1', '--format=%s', row.branch)).toBe('Done');
  expect(await bench.sh('git for-each-ref --format="%(subject)" refs/wave | cut -c1-4 | sort')).toBe(
    'Side\nUnco\nWIP \nWIP ',
  );
  expect(existsSync(row.workspace.place.worktree)).toBe(false);
});

test("every new commit is signed, the Worker's own too, and keeps its author", async () => {
  const bench = await createBench();
  await bench.sh(`ssh-keygen -q -t ed25519 -N '' -f ../key; git config gpg.format ssh; git config commit.gpgsign true
    git config user.signingkey ${bench.outside('key')}`);
  const row = await bench.row();
  const { head } = await row.work(
    'touch a && git add . && git commit -qm Own --author "Agent <a@example.com>" && touch b',
  );
  expect(await bench.sh(`git log --format=raw trunk..${head} | grep -Eo '^(gpgsig|author \\w+)'`)).toBe(
    'author Test\ngpgsig\nauthor Agent\ngpgsig',
  );
  expect((await row.look()).head).toBe(head);
});

test("a person's commit on the row's branch is taken in, not overwritten", async () => {
  const bench = await createBench();
  const row = await bench.row();
  await row.work('touch a');
  await bench.sh(
    `git checkout -q ${row.branch} && touch theirs && git add . && git commit -qm Theirs && git checkout -q trunk`,
  );
  expect((await row.work('touch b && git add . && git commit -qm More')).changed).toEqual(['a', 'b', 'theirs']);
});

test("a Worker that rebases on a newer default branch owns only its own change, and cannot move the user's", async () => {
  const bench = await createBench();
  const row = await bench.row();
  await row.open();
  await bench.write('landed', '');
  const tip = await bench.commit();
  const { changed } = await row.work(
    `touch a && git add . && git commit -qm A && git rebase -q ${tip} && git branch -f trunk`,
  );
  expect([changed, await bench.git('rev-parse', 'trunk')]).toEqual([['a'], tip]);
});

test('a linked worktree of release 0.1.0 keeps its commits and edits', async () => {
  const bench = await createBench();
  const row = await bench.row();
  const { worktree } = row.workspace.place;
  await bench.git('worktree', 'add', worktree, row.branch);
  await bench.write(
    `${worktree}.json`,
    JSON.stringify({ id: 'a', target: row.branch, ready: false, copied: [], generated: [] }),
  );
  await bench.sh('touch a && git add . && git commit -qm A && touch b', worktree);
  expect((await row.look()).changed).toEqual(['a', 'b']);
  expect(existsSync(join(bench.root, '.git/worktrees/worktree'))).toBe(false);
});
