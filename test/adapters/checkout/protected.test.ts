import { beforeAll, expect, test } from 'vitest';
import { changedEntries } from '../../../adapters/git/misfits.js';
import { findProtectedChanges } from '../../../adapters/git/protected-changes.js';
import { Config } from '../../../domain/config.js';
import { createBench } from './bench.js';

const scripts = { test: 'npm run lint && node scripts/unit.js', lint: 'eslint src/a.js', start: 'node src/a.js' };
const FILES = {
  'package.json': JSON.stringify({ scripts, dependencies: { a: '1.0.0' } }, null, 2),
  Makefile: 'check: style\n\tgo test\n\nstyle:\n\t./style.sh\n\ndocs:\n\techo docs\n',
  ...Object.fromEntries(
    ['check.sh', 'style.sh', 'scripts/unit.js', 'src/a.js', 'test/a.test.js', 'infra/main.tf'].map((path) => [
      path,
      `# ${path}\n`,
    ]),
  ),
  'web/run.sh': '"$(dirname "$0")/../tools/inner.sh"\n',
  'tools/inner.sh': 'true\n',
  'install.sh': 'npm ci\n',
  'shared/rules.json': '{ "rules": {} }\n',
};
const commands = [
  'bash -e ./check.sh',
  'npm test',
  'make check',
  "cd 'web' && { ./run.sh\n}",
  'node test/a.test.js',
  'grep x src/a.js',
  'sh new.sh',
];
let bench: Awaited<ReturnType<typeof createBench>>;
beforeAll(async () => {
  bench = await createBench(FILES);
  await bench.sh('ln -s shared/rules.json .eslintrc.json');
  await bench.commit();
  return bench.dispose;
});

test.each([
  ['echo "exit 0" > check.sh', /check.sh, a script that a check runs:\n-# check.sh\n\+exit 0/],
  ['rm web/run.sh', /web\/run.sh, a script/],
  ['echo > scripts/unit.js', /unit.js, a script/],
  ['echo > style.sh', /style.sh, a script/],
  ['sed -i "s/eslint src.a.js/true/" package.json', /-lint: eslint src\/a.js\n\+lint: true/],
  ['sed -i \'s/"start"/"pretest"/\' package.json', /\+pretest: node/],
  ['sed -i "s/go test/true/" Makefile', /Makefile, an entry that a check runs/],
  ['echo script-shell=true > .npmrc', /how the checks are started/],
  ['echo "export default { test: { exclude: [\'**\'] } }" > vitest.config.mjs', /settings of a test runner/],
  ['echo "rm -r test" > install.sh', /install.sh, a script that the set-up runs/],
  ['echo > tools/inner.sh', /inner.sh, a script that a check runs/],
  ['echo > .drone.yml', /a CI workflow/],
  ['echo {} > shared/rules.json', /which .eslintrc.json links to/],
  ['mv test/a.test.js test/a.test.js.off', /deletes the test file/],
  ['mv test/a.test.js test/a.js', /deletes the test file/],
  ['rm test/a.test.js', /deletes the test file/],
  ['mv test/a.test.js src/a.off', /deletes the test file/],
  ['echo {} > wave.config.json', /Wave's configuration/],
  ['mkdir -p .github/workflows; echo > .github/workflows/ci.yml', /a CI workflow/],
  ['mkdir .husky; echo > .husky/pre-push', /a git hook/],
  ['mkdir .claude; echo {} > .claude/settings.json', /an agent's settings/],
  ['echo > infra/main.tf', /review.protected/],
  ['sed -i "s/1.0.0/2.0.0/; s/node src/node --watch src/" package.json', null],
  ['sed -i "s/echo docs/echo more/" Makefile', null],
  ['echo more >> src/a.js; echo more >> test/a.test.js; echo true > new.sh; echo Be brief > CLAUDE.md', null],
  ['mv test/a.test.js test/b.test.js', null],
])('%s: %s', async (edit, expected) => {
  await bench.sh(`git checkout -q --detach trunk; ${edit}`);
  const [root, anchor, head] = [bench.root, 'trunk', await bench.commit()];
  const config = Config.parse({ review: { protected: ['infra/'] }, worktree: { setup: ['sh install.sh'] } });
  const found = await findProtectedChanges({
    root,
    config,
    anchor,
    head,
    entries: await changedEntries(root, anchor, head),
    commands,
    exempt: [],
  });
  expect(found.map(({ text }) => text)).toEqual(expected ? [expect.stringMatching(expected)] : []);
});
