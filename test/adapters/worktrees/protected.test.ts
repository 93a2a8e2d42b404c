import { beforeAll, expect, test } from 'vitest';
import { findProtectedChanges } from '../../../adapters/worktrees/commit/protected-changes.js';
import { changedEntries } from '../../../adapters/worktrees/commit/unwanted-files.js';
import { Config } from '../../../domain/config/config.js';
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
  'agent.sh': 'true\n',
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

async function changesOf(edit: string, anchor = 'trunk') {
  await bench.sh(`git checkout -q --detach ${anchor}; ${edit}`);
  const [root, head] = [bench.root, await bench.commit()];
  const config = Config.parse({
    review: { protected: ['infra/'] },
    worktree: { setup: ['sh install.sh'] },
    executors: { acp: { mine: { command: ['sh', 'agent.sh'] } } },
  });
  const entries = await changedEntries(root, anchor, head);
  return findProtectedChanges({ root, config, anchor, head, entries, commands, exempt: [] });
}

test.each([
  ['echo "exit 0" > check.sh', /check.sh, a script that a check runs:\nAt line 1:\n-# check.sh\n\+exit 0/],
  ['echo > agent.sh', /the agent's own program/],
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
  ['mkdir .gemini; echo {} > .gemini/settings.json', /an agent's settings/],
  ['mkdir -p .github/hooks; echo {} > .github/hooks/a.json', /an agent's settings/],
  ['echo > infra/main.tf', /review.protected/],
  ['sed -i "s/1.0.0/2.0.0/; s/node src/node --watch src/" package.json', null],
  ['sed -i "s/echo docs/echo more/" Makefile', null],
  ['echo more >> src/a.js; echo more >> test/a.test.js; echo true > new.sh; echo Be brief > CLAUDE.md', null],
  ['mv test/a.test.js test/b.test.js', null],
])('%s: %s', async (edit, expected) => {
  expect((await changesOf(edit)).map(({ text }) => text)).toEqual(expected ? [expect.stringMatching(expected)] : []);
});

const MANY = 'mkdir .husky; for n in 1 2 3 4 5 6 7 8 9; do echo true > .husky/$n; done';

test.each([
  ['echo "exit 0" >> check.sh', 'sed -i "1i exit 0" check.sh'],
  ['sed -i "2s/$/\\n\\texit 0/" Makefile', 'sed -i "1s/$/\\n\\texit 0/" Makefile'],
  ['echo "++ a" >> check.sh', 'echo "++ b" >> check.sh'],
  ['printf true > .npmrc', 'ln -s true .npmrc'],
  ['printf "*.js\\n!a.js\\n" > .gitignore', 'printf "!a.js\\n*.js\\n" > .gitignore'],
  [MANY, `${MANY}; mv .husky/9 .husky/pre-push`],
])('a yes to `%s` does not cover `%s`, and the question differs', async (approved, other) => {
  const [first, second] = [(await changesOf(approved)).at(-1), (await changesOf(other)).at(-1)];
  expect(second.key).not.toBe(first.key);
  expect(second.text).not.toBe(first.text);
});

test('a yes outlasts an adaptation that leaves the protected part of each file alone', async () => {
  const edit =
    'echo "exit 0" >> check.sh; sed -i "s/go test/true/" Makefile; sed -i "s/eslint src/true /" package.json';
  const keys = async (on?: string) => (await changesOf(edit, on)).map(({ key }) => key);
  await bench.sh(
    'git checkout -q --detach trunk; sed -i "1i more:\\n\\ttrue\\n" Makefile; sed -i s/1.0.0/2.0.0/ package.json',
  );
  const adapted = await keys(await bench.commit());
  expect([adapted.length, adapted]).toEqual([3, await keys()]);
});
