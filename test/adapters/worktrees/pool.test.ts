import { expect, test } from 'vitest';
import { endRuns } from '../../../adapters/processes/end-runs.js';
import { refreshSetUp } from '../../../adapters/worktrees/make/refresh.js';
import { rowCommands } from '../../../adapters/worktrees/make/row-commands.js';
import { drainPool } from '../../../adapters/worktrees/make/slots.js';
import { until } from '../../support/sandbox.js';
import { createBench } from './bench.js';

async function createPool(worktree = {}, more = '') {
  const bench = await createBench({
    '.gitignore': 'node_modules\n*.log\n',
    'package-lock.json': '1\n',
    'src/a': 'a\n',
    'lib/b': 'b\n',
  });
  await bench.sh('echo shared > ../store; touch ../tally');
  const setup = `echo >> ${bench.outside('tally')}; mkdir -p node_modules/x/lib node_modules/empty; cp package-lock.json node_modules/x/lib/version
    pwd > node_modules/home; ln ${bench.outside('store')} node_modules/linked; ln -s x/lib node_modules/alias
    cat src/* > node_modules/built; git config wave.installed "$PWD"; ln -s "$PWD/src" node_modules/own
    ${more}`;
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

test('a row that changes an input gets one more set-up, which serves others only if they have all its work', async () => {
  const pool = await createPool();
  const [edits, bumps, twin, queue] = [await pool.row(), await pool.row(), await pool.row(), await pool.row()];
  expect(await edits.check((await edits.work('echo own > lib/b; touch lib/c')).head, 'grep own lib/b')).toEqual([]);
  expect(await pool.setUps()).toBe(1);
  const { head } = await bumps.work('echo 2 > package-lock.json; echo own > lib/b');
  const later = (await bumps.work('touch lib/d')).head;
  for (const [row, commit] of [
    [bumps, head],
    [bumps, later],
    [queue, later],
  ])
    expect(await row.check(commit, 'grep 2 node_modules/x/lib/version')).toEqual([]);
  expect(await pool.setUps()).toBe(2);
  expect([await twin.check((await twin.work('echo 2 > package-lock.json')).head, 'true'), await pool.setUps()]).toEqual(
    [[], 3],
  );
  for (const row of [edits, bumps, twin, queue]) await row.retireWorktrees();
  await drainPool(pool.root);
  expect(await pool.sh('find pool images -mindepth 1', pool.checkoutHome)).toBe('');
});

test("a row's own set-up starts with the default branch's downloads, and with no other row's", async () => {
  const cache = '"$PWD.cache"/npm_config_cache/_cacache';
  const pool = await createPool(
    {},
    `mkdir -p ${cache}; ls ${cache} > node_modules/found; touch ${cache}/v$(cat package-lock.json)`,
  );
  const found = async (change: string, wanted: string) => {
    const row = await pool.row();
    return row.check((await row.work(change)).head, `test "$(cat node_modules/found)" = "${wanted}"`);
  };
  expect(await found('echo 2 > package-lock.json', 'v1')).toEqual([]);
  expect(await found('echo 3 > package-lock.json', 'v1')).toEqual([]);
  expect(await found(`echo '{ "dependencies": { "a": "file:a.tgz" } }' > package.json`, '')).toEqual([]);
});

/** Holds the set-up until the test lets it end, and fails it once if the test says so. */
const HELD = 'until [ -e "$GATE" ]; do sleep 0.05; done; ! rm "$GATE.fail" 2>/dev/null';

async function createHeldPool() {
  const pool = await createPool({}, `GATE="$HOME/gate"; ${HELD}`);
  const [first, ...others] = [await pool.row(), await pool.row(), await pool.row()];
  const [stop, leaving] = [new AbortController(), { withdrawn: false }];
  const { watch } = first.workspace;
  first.workspace.watch = { ...watch, signal: stop.signal, withdrawn: () => leaving.withdrawn };
  const begun = first.open('first').catch(() => 'ended');
  await until(pool.setUps);
  const waiting = others.map((row) => row.open());
  for (const { workspace } of others) {
    const commands = async () => (await rowCommands(workspace.place.runs)).map(({ command }) => command.slice(0, 33));
    await expect
      .poll(commands, { timeout: 60_000 })
      .toEqual(['Waiting for the same set-up in R1', expect.stringMatching(/^echo/)]);
  }
  return { ...pool, first, others, begun, waiting, stop, leaving, watch, open: () => pool.sh('touch ~/gate') };
}

test('rows side by side wait for one set-up, even while its Temporal worker is replaced, and get copies of their own', async () => {
  const pool = await createHeldPool();
  pool.stop.abort();
  expect(await pool.begun).toBe('ended');
  await pool.open();
  pool.first.workspace.watch = pool.watch;
  await Promise.all([pool.first.open('first'), ...pool.waiting]);
  for (const row of [pool.first, ...pool.others]) {
    const { dir } = await row.open();
    const paths = await row.sh(
      'cat node_modules/home; git config wave.installed; dirname $(readlink node_modules/own)',
    );
    expect([paths.split('\n'), await row.sh('find . -type f -links +1')]).toEqual([[dir, dir, dir], '']);
  }
  expect(await pool.setUps()).toBe(1);
});

test.each(['fails', 'is cancelled'])('if the set-up that they wait for %s, one of the others runs it', async (end) => {
  const pool = await createHeldPool();
  if (end === 'fails') await pool.sh('touch ~/gate.fail');
  else {
    pool.leaving.withdrawn = true;
    pool.stop.abort();
    await endRuns(pool.first.workspace.place.runs);
  }
  await pool.open();
  await Promise.all(pool.waiting);
  expect([await pool.begun, await pool.setUps()]).toEqual(['ended', 2]);
});

test('a set-up that cannot be re-pointed runs again for each worktree, which is then reused in place', async () => {
  const pool = await createPool({}, `printf 'PK\\0%s' "$PWD" > node_modules/archive`);
  for (const row of [await pool.row(), await pool.row()]) await row.sh('grep -q "$PWD" node_modules/archive');
  const third = await pool.row();
  await third.open();
  await third.retireWorktrees();
  await (await pool.row()).sh('grep -q "$PWD" node_modules/archive');
  expect(await pool.setUps()).toBe(3);
});

test("a Worker's later round gets a new set-up if an input has changed, but never over uncommitted work", async () => {
  const pool = await createPool();
  const row = await pool.row();
  const nextRound = async (key: string) => {
    await refreshSetUp(row.workspace, await row.open(), key);
    return row.sh('cat node_modules/built');
  };
  await row.work('echo own > src/a; rm node_modules/linked node_modules/alias node_modules/own; touch lib/c');
  await row.sh('echo more > lib/c');
  expect(await nextRound('dirty')).toBe('a');
  await row.look();
  expect([await nextRound('second'), await nextRound('third'), await pool.setUps()]).toEqual(['own', 'own', 2]);
});

test('a file that the set-up has read calls for a new one, whatever setupInputs says, and so does a commit of a path that the set-up makes', async () => {
  const pool = await createPool({ setupInputs: ['lib/'] });
  const [builds, collides] = [await pool.row(), await pool.row()];
  expect(await builds.check((await builds.work('echo own > src/a')).head, 'grep own node_modules/built')).toEqual([]);
  const named = await pool.row();
  await named.check((await named.work('touch lib/c')).head, 'true');
  expect(await pool.setUps()).toBe(3);
  const { head } = await collides.work(
    'rm -r node_modules/empty; echo x > node_modules/x/lib/version; git add -f node_modules/x',
  );
  const before = await pool.setUps();
  await collides.check(head, 'true');
  expect(await pool.setUps()).toBeGreaterThan(before);
});
