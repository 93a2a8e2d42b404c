import { expect, test } from 'vitest';
import { pushChecked } from '../../../adapters/worktrees/check/pre-push.js';
import { tryHooks } from '../../../adapters/worktrees/make/hook-trial.js';
import { commitTree } from '../../../adapters/worktrees/merge/merge.js';
import { Remote } from '../../../adapters/worktrees/place/remote.js';
import { createBench } from './bench.js';

test.each([
  ['in .git/hooks', '.git/hooks/pre-commit', ''],
  ['in an ignored folder that no set-up makes', 'ignored/pre-commit', 'git config core.hooksPath ignored'],
  [
    'named by an absolute path',
    'hooks/pre-commit',
    'git add . && git commit -qm Hook && git config core.hooksPath $PWD/hooks && echo true > hooks/pre-commit',
  ],
  [
    'linked to a script of the project',
    'check',
    'git add . && git commit -qm Hook && ln -s ../../check .git/hooks/pre-commit && echo true > check',
  ],
  ['outside the project', '../hooks/pre-commit', 'git config --global core.hooksPath $PWD/../hooks'],
])('a pre-commit hook %s is heard, and then passed', async (_, path, install) => {
  const bench = await createBench({ '.gitignore': 'ignored\n' });
  await bench.script(path, 'if git grep --cached -n "TO[D]O"; then exit 3; fi');
  await bench.sh(install);
  const row = await bench.row();
  expect(await row.work('echo TODO > a')).toMatchObject({ hookRefusal: 'a:1:TODO', changedCount: 0 });
  expect((await row.work('echo done > a')).changed).toEqual(['a']);
});

test("husky 8's ignored script is brought along, and pre-commit's hook finds the worktree's own Python", async () => {
  const bench = await createBench({ '.gitignore': '_\n' });
  await bench.script('venv/bin/python', 'echo "Python in $PWD"; exit 1');
  await bench.script('.husky/pre-commit', '. "$(dirname "$0")/_/husky.sh"');
  await bench.write('.husky/_/husky.sh', 'echo husky; exit 1');
  await bench.sh('git add . && git commit -qm Hooks && git config core.hooksPath .husky');
  expect((await (await bench.row()).work('touch a')).hookRefusal).toBe('husky');

  await bench.sh('git config --unset core.hooksPath && rm -r venv');
  await bench.script(
    '.git/hooks/pre-commit',
    `PATH=/none\nINSTALL_PYTHON='${bench.root}/venv/bin/python'\n"$INSTALL_PYTHON"`,
  );
  const row = await bench.row();
  expect((await row.work('touch a')).hookRefusal).toBe(`Python in ${(await row.open()).dir}`);
});

test('the trial reports a hook that lacks a program, and not one that objects to an empty commit', async () => {
  const bench = await createBench();
  const row = await bench.row();
  let count = 0;
  const trial = async (name: string, body: string) => {
    await bench.script(`.git/hooks/${name}`, body);
    const place = { ...row.workspace.place, runs: bench.outside(`runs-${++count}`) };
    return tryHooks({ ...row.workspace, place }, await row.open());
  };
  expect(await trial('pre-commit', 'echo Nothing is staged; exit 1')).toBeNull();
  expect(await trial('commit-msg', 'no-such-linter "$1"')).toMatch(/Your commit-msg hook.*\n.*no-such-linter/);
  expect(await trial('pre-commit', `echo "Can't find lefthook in PATH"`)).toContain('Your pre-commit hook');
});

test('a hook that mends files and fails, as formatters do, gets a second commit', async () => {
  const bench = await createBench();
  await bench.script('.git/hooks/pre-commit', 'if grep -q ugly a; then echo pretty > a; exit 1; fi');
  const { head } = await (await bench.row()).work('echo ugly > a');
  expect(await bench.git('show', `${head}:a`)).toBe('pretty');
});

test.each([
  ['^(feat|chore)(\\(.+\\))?: [a-z]', 'feat(cart): add totals', 'chore: merge add totals'],
  ['^SHOP-[0-9]+ ', 'SHOP-7 Add totals', 'SHOP-7 Add totals'],
])(
  "a commit-msg hook that wants %s passes the Worker's title, and Wave's own commits",
  async (pattern, title, merge) => {
    const bench = await createBench();
    await bench.script(
      '.git/hooks/commit-msg',
      `head -1 "$1" | grep -Eq '${pattern}' || { echo Bad subject; exit 1; }`,
    );
    const row = await bench.row();
    expect((await row.work('touch a')).hookRefusal).toBe('Bad subject');
    const { head } = await row.look(title);
    const merged = await commitTree(row.workspace, `${head}^{tree}`, [row.anchor, head], `Merge ${title}`);
    expect(await bench.git('log', '--format=%s', '--topo-order', `trunk..${merged}`)).toBe(`${merge}\n${title}`);
  },
);

test("a row's title that is a conventional subject is used as it is", async () => {
  const bench = await createBench();
  const { head } = await (await bench.row({ title: 'fix(cart)!: round half up' })).work('touch a');
  expect(await bench.git('log', '-1', '--format=%s', head)).toBe('fix(cart)!: round half up');
});

test("a pre-push hook sees the commit that is pushed, with git's usual input, and not the user's files", async () => {
  const bench = await createBench();
  await bench.script('.git/hooks/pre-push', `echo "$1 $(cat)" >> ${bench.outside('heard')}; ! grep -r TODO README a`);
  await bench.sh('git init -q --bare ../origin && git remote add origin ../origin && echo TODO > README');
  const row = await bench.row();
  const push = ({ head }) =>
    pushChecked(row.workspace, new Remote(bench.root, 1, null), { branch: row.branch, commit: head, expected: null });
  await expect(push(await row.work('echo TODO > a'))).rejects.toThrow(/pre-push hook refused.*\na:TODO/);
  const mended = await row.work('echo done > a');
  await push(mended);
  expect(await bench.git('-C', '../origin', 'rev-parse', row.branch)).toBe(mended.head);
  expect(await bench.read(bench.outside('heard'))).toContain(
    `origin refs/heads/wave/R1 ${mended.head} refs/heads/wave/R1 000`,
  );
});
