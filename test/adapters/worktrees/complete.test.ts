import { expect, test, vi } from 'vitest';
import { createBench } from './bench.js';

test("submodules at any depth come from the user's copies, or else from their servers, or are refused", async () => {
  const bench = await createBench();
  await Promise.all([bench.library('lib'), bench.library('deep')]);
  await bench.sh(`(cd ../lib && git submodule -q add ../deep deep && git commit -qm Deep)
    git submodule -q add ../lib lib && git commit -qm Library && git submodule -q update --init --recursive
    echo 'exit 1' > lib/run.sh; mv ../lib ../lib-away`);
  const head = await bench.git('rev-parse', 'HEAD');
  const works = async () =>
    (await bench.row()).check(head, 'sh lib/run.sh && sh lib/deep/run.sh && test -z "$(git status --porcelain)"');
  expect(await works()).toEqual([]);
  await bench.sh('git submodule -q deinit --all --force && rm -rf .git/modules');
  await expect(works()).rejects.toThrow(/The submodule lib .* `git config submodule.lib.update none`/);
  await bench.sh('mv ../lib-away ../lib');
  expect(await works()).toEqual([]);
});

test('an unlocked git-crypt repository is readable in a worktree, and stays encrypted in a commit', async () => {
  const bench = await createBench();
  await bench.sh(`git-crypt init; echo '*.key filter=git-crypt diff=git-crypt' > .gitattributes; echo one > a.key
    git add -A; git commit -qm Keys`);
  const row = await bench.row();
  const { head } = await row.work('grep one a.key && echo two > b.key');
  expect(await bench.git('show', '--no-textconv', `${head}:b.key`)).toContain('GITCRYPT');
  expect(await row.check(head, 'grep two b.key')).toEqual([]);
});

test.each([
  ['sparse', 'git clone -q --sparse file://$PWD ../clone'],
  ['shallow', 'git clone -q --depth 1 file://$PWD ../clone'],
  ['partial and sparse', 'git clone -q --sparse --filter=blob:none file://$PWD ../clone'],
  [
    'a linked worktree of a bare clone',
    'git clone -q --bare . ../bare && git -C ../bare worktree add -q ../clone trunk',
  ],
])("a row sees the whole project where the user's checkout is %s", async (kind, clone) => {
  const bench = await createBench({ 'src/a': 'old\n' });
  await bench.write('src/a', 'new\n');
  await bench.sh('git commit -qam New && git config uploadpack.allowFilter true');
  await bench.sh(`${clone} && cd .. && mv repo first && mv clone repo && cd repo
    ${kind.includes('bare') ? 'git worktree repair' : 'git remote set-url origin file://$PWD/../first'}`);
  const row = await bench.row();
  const { head, changed } = await row.work('grep new src/a && git log --oneline && echo b > src/b');
  expect([changed, await row.check(head, 'grep new src/a && grep b src/b')]).toEqual([['src/b'], []]);
});

test('a row has the tags and the identity that git has in that folder, and no login', async () => {
  const bench = await createBench();
  await bench.write(bench.outside('work.config'), '[user]\nemail = work@example.com\n');
  await bench.sh(`git config --global includeIf.gitdir:$PWD/.path ${bench.outside('work.config')}; git tag -am One v1
    git remote add origin https://me:hunter2@example.com/x.git; git config http.extraheader 'Authorization: hunter2'`);
  const row = await bench.row();
  expect(await row.sh('git describe; git config --list | grep -c hunter2 || true')).toBe('v1\n0');
  expect(await bench.git('log', '-1', '--format=%ae', (await row.work('touch a')).head)).toBe('work@example.com');
});

test("checks get CI=true, and variables and links that led into the user's checkout lead into theirs", async () => {
  const bench = await createBench({ 'src/app.py': 'print("committed")\n', '.gitignore': 'node_modules\n' });
  await bench.script('bin/tool', 'echo committed');
  const head = await bench.commit();
  await bench.sh(
    'sed -i s/committed/half-written/ src/app.py bin/tool; mkdir node_modules; ln -s ../src node_modules/app',
  );
  vi.stubEnv('PYTHONPATH', `${bench.root}/src`);
  vi.stubEnv('PATH', `${bench.root}/bin:${process.env.PATH}`);
  const row = await bench.row({ config: { worktree: { copy: ['node_modules'] } } });
  const commands = ['python3 -m app', 'tool', 'cat node_modules/app/app.py'].map(
    (command) => `${command} | grep committed`,
  );
  expect(await row.check(head, 'test $CI = true', ...commands)).toEqual([]);
});
