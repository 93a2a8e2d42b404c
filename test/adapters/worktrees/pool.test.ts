import { expect, test } from 'vitest';
import { drainPool } from '../../../adapters/worktrees/make/slots.js';
import { createBench } from './bench.js';

async function createPool(worktree = {}) {
  const bench = await createBench({
    '.gitignore': 'node_modules\n*.log\n',
    'package-lock.json': '1\n',
    'src/a': 'a\n',
  });
  await bench.sh('echo shared > ../store; touch ../tally');
  const setup = `echo >> ${bench.outside('tally')}; mkdir -p node_modules/x/lib node_modules/empty; cp package-lock.json node_modules/x/lib/version
    pwd > node_modules/home; ln ${bench.outside('store')} node_modules/linked; ln -s x/lib node_modules/alias
    cat src/* > node_modules/built; git config wave.installed true`;
  const config = { worktree: { reuse: true, setup: [setup], ...worktree } };
  return {
    ...bench,
    row: () => bench.row({ config }),
    setUps: async () => (await bench.read(bench.outside('tally'))).length,
  };
}

const EVERYTHING = `find . -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs cat
  git config --list --local; git for-each-ref --format='%(refname)' | grep -v wave/; git status --porcelain; ls $(git rev-parse --git-path hooks)`;

test('nothing that a row leaves or alters reaches the next, ignored or not', async () => {
  const pool = await createPool();
  const first = await pool.row();
  const before = await first.sh(EVERYTHING);
  const { dir } = await first.open();
  await first.sh(`
    for file in src/a node_modules/x/lib/version; do cp -p $file ../was; echo 9 > $file; touch -r ../was $file; done
    git update-index --assume-unchanged src/a
    echo poison >> node_modules/linked; rm node_modules/home node_modules/alias; mkdir node_modules/home; rmdir node_modules/empty
    touch left.log node_modules/x/new "$(printf 'caf\\351')"; mkdir -p a/b locked; touch locked/x; chmod 500 locked node_modules/x
    chmod +x README; git init -q node_modules/repo; git tag mine; git config core.autocrlf true
    touch $(git rev-parse --git-path hooks)/pre-commit; echo '*' >> $(git rev-parse --git-path info)-exclude`);
  await first.retireWorktrees();
  const second = await pool.row();
  expect([(await second.open()).dir, await second.sh(EVERYTHING)]).toEqual([dir, before]);
  expect([await pool.setUps(), await pool.read(pool.outside('store'))]).toEqual([1, 'shared\n']);
});

test("a shared set-up never runs a row's code, and a changed lock file gets one for that row alone", async () => {
  const pool = await createPool();
  const [edits, bumps, twin] = [await pool.row(), await pool.row(), await pool.row()];
  expect(
    await edits.check((await edits.work('echo own > src/a')).head, 'grep own src/a && grep -x a node_modules/built'),
  ).toEqual([]);
  await edits.retireWorktrees();
  const { head } = await bumps.work('echo 2 > package-lock.json');
  expect(await pool.setUps()).toBe(2);
  expect(await bumps.check(head, 'grep 2 node_modules/x/lib/version')).toEqual([]);
  await bumps.retireWorktrees();
  expect([await twin.check(head, 'true'), await pool.setUps()]).toEqual([[], 4]);
  expect(await drainPool(pool.root)).toHaveLength(2);
});

test('setupInputs names what calls for a new set-up, and so does a commit of a path that the set-up makes', async () => {
  const pool = await createPool({ setupInputs: ['src/'] });
  const [builds, collides] = [await pool.row(), await pool.row()];
  expect(await builds.check((await builds.work('echo own > src/a')).head, 'grep own node_modules/built')).toEqual([]);
  await builds.retireWorktrees();
  const { head } = await collides.work(
    'rm -r node_modules/empty; echo x > node_modules/x/lib/version; git add -f node_modules/x',
  );
  const before = await pool.setUps();
  await collides.check(head, 'true');
  expect(await pool.setUps()).toBeGreaterThan(before);
});
