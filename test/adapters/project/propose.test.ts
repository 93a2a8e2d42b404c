import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { checksOutsideCi, proposeCommands } from '../../../adapters/project/propose.js';
import { makeScratch, removeScratch } from '../../support/scratch.js';

async function propose(files: Record<string, string>) {
  const root = makeScratch();
  onTestFinished(() => removeScratch(root));
  await execa('git', ['init', '--quiet', root]);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  if (files['.worktreeinclude']) await execa('git', ['add', '.'], { cwd: root });
  const proposal = await proposeCommands(root);
  return { ...proposal, root, checks: proposal.profiles.flatMap(({ commands }) => commands) };
}

const pkg = (scripts: object, more = {}) => JSON.stringify({ scripts, ...more });
const workflow = (steps, job = {}) => ({
  '.github/workflows/ci.yml': stringify({
    on: 'push',
    jobs: { build: { ...job, steps: steps.map((step) => (typeof step === 'string' ? { run: step } : step)) } },
  }),
});
const NPM = 'npm install --no-package-lock';
const VENV = '. .venv/bin/activate &&';
const PIP = '.venv/bin/python -m pip install';
const members = {
  'libs/a/package.json': pkg({ lint: 'eslint .', test: 'jest' }),
  'libs/b/package.json': pkg({ test: 'jest' }),
};
const workspace = (more = {}) => ({
  'package.json': pkg({ lint: 'eslint .' }, { workspaces: ['libs/*'], ...more }),
  ...members,
});

test.each<[string, Record<string, string>, string[], string[]]>([
  [
    'scripts, behind a byte-order mark',
    {
      'package.json': `\ufeff${pkg({ test: 'y', 'type-check': 'tsc', lint: 'x', check: 'z', dev: 'w' })}`,
      'pnpm-lock.yaml': '',
    },
    ['pnpm install --frozen-lockfile'],
    ['pnpm run lint', 'pnpm run type-check', 'pnpm run check', 'pnpm test'],
  ],
  [
    'no lint beside a pretest that runs it, and no lock file that is ignored',
    {
      'package.json': pkg({ lint: 'eslint .', pretest: 'npm run -s lint', test: 'mocha' }),
      'package-lock.json': '{}',
      '.gitignore': 'package-lock.json',
    },
    [NPM],
    ['npm test'],
  ],
  [
    'lint, where Yarn would run no pretest',
    {
      'package.json': pkg({ lint: 'eslint .', pretest: 'yarn lint', test: 'mocha' }),
      'yarn.lock': '',
      '.yarnrc.yml': '',
    },
    ['yarn install --immutable'],
    ['yarn run lint', 'yarn test'],
  ],
  [
    'only the script that runs the others',
    {
      'package.json': pkg({
        lint: 'eslint .',
        'test:types': 'tsc',
        test: 'npm run test:unit',
        'test:unit': 'ava',
        check: 'run-s lint "test:*"',
      }),
    },
    [NPM],
    ['npm run check'],
  ],
  [
    'nothing that rewrites or watches',
    {
      'package.json': pkg({
        lint: 'npm run es -- --fix',
        es: 'eslint .',
        'lint:check': 'eslint .',
        check: 'prettier -w .',
        typecheck: 'tsc --watch',
        test: 'jest --watchAll=false',
      }),
    },
    [NPM],
    ['npm run lint:check', 'npm test'],
  ],
  ['an npm workspace', workspace(), [NPM], ['npm run lint', 'npm run test --workspaces --if-present']],
  [
    'a Bun workspace',
    { ...workspace(), 'bun.lockb': '' },
    ['bun install --frozen-lockfile'],
    ['bun run lint', "bun run --filter '*' test"],
  ],
  [
    'a Yarn 1 workspace',
    { ...workspace(), 'yarn.lock': '' },
    ['yarn install --frozen-lockfile'],
    ['yarn run lint', 'yarn --cwd libs/a run test', 'yarn --cwd libs/b run test'],
  ],
  [
    'a pnpm workspace whose root runs the packages',
    { ...members, 'package.json': pkg({ check: 'turbo run lint' }), 'pnpm-workspace.yaml': 'packages: [libs/*]' },
    ['pnpm install'],
    ['pnpm run check', 'pnpm --recursive run test'],
  ],
  [
    'a Makefile, where there is no test script',
    {
      'package.json': pkg({ test: 'echo no test specified' }),
      Makefile: 'check: lint test\nlint:\n\t./lint\ntest:\r\n\t@./t\n',
    },
    [NPM],
    ['make check'],
  ],
  [
    'a Cargo workspace, and the target that adds to it',
    {
      'Cargo.toml': '[workspace]',
      'rustfmt.toml': '',
      Makefile: 'C = cargo\nlint:\n\t$(C) clippy\ncheck:\n\t$(C) fmt\n\t$(C) test\ntest:\n\t./wrapper\n',
    },
    ['cargo fetch'],
    ['make lint', 'cargo test --workspace', 'cargo fmt --all --check'],
  ],
  [
    'a go.work',
    { 'go.work': 'use (\n\t./a // the first\n\t./b\n)\nuse .' },
    ['go mod download'],
    ['go vet ./a/... ./b/... ./...', 'go test ./a/... ./b/... ./...'],
  ],
  [
    'uv, with ruff and mypy',
    {
      'pyproject.toml':
        '[dependency-groups]\ndev = ["pytest>=8"]\nlint = ["ruff"]\ndocs = ["mypy"]\n[tool.uv.workspace]\n[tool.ruff]\nfix = true\n[tool.mypy]\nfiles = ["a"]',
      'uv.lock': '',
    },
    ['uv sync --frozen --all-packages --group lint', 'uv pip install --python .venv mypy'],
    ['pytest', 'ruff check --no-fix', 'mypy'].map((tool) => `uv run --no-sync python -m ${tool}`),
  ],
  [
    'Poetry',
    { 'pyproject.toml': '[tool.poetry.group.dev.dependencies]\npytest = "*"', 'poetry.lock': '' },
    [expect.stringMatching(/^env -u VIRTUAL_ENV .*IN_PROJECT=true poetry install$/)],
    [`${VENV} python -m pytest`],
  ],
  [
    'pip, with a target run in the environment',
    {
      'pyproject.toml': '[project.optional-dependencies]\ntest = ["pytest"]\ngpu = ["x"]',
      'src/a.py': '',
      'mypy.ini': '',
      Makefile: 'test:\n\tpytest -x\n',
    },
    ['python3 -m venv .venv', `${PIP} -e '.[test]'`, `${PIP} mypy`],
    [`${VENV} make test`, `${VENV} python -m mypy src`],
  ],
  ['what CI runs with Maven', { 'pom.xml': '', ...workflow(['mvn -B verify']) }, [], ['mvn -B verify']],
  [
    'no Maven goal that skips the tests, installs or deploys',
    {
      'pom.xml': '',
      ...workflow(['mvn package -DskipTests', 'mvn verify deploy', 'mvn -T 2 clean install', 'mvn spotless:check']),
    },
    [],
    ['mvn spotless:check', 'mvn -T 2 clean verify'],
  ],
  ["Maven's wrapper, with no CI", { 'pom.xml': '', mvnw: '#!/bin/sh\ncurl x' }, [], ['./mvnw -B verify']],
  ['Gradle, with no CI', { 'settings.gradle.kts': '' }, [], ['gradle check']],
  [
    "what CI runs with Gradle's wrapper, less what publishes",
    { 'build.gradle': '', gradlew: '#!/bin/sh', ...workflow(['./gradlew check publishAll', './gradlew build --scan']) },
    [],
    ['./gradlew build'],
  ],
  ['the build, where nothing else checks', { 'package.json': pkg({ build: 'vite build' }) }, [NPM], ['npm run build']],
  [
    'the compiler, where the build would publish',
    {
      'package.json': pkg({ build: 'tsc && npm publish' }, { devDependencies: { typescript: '5' } }),
      'tsconfig.json': '{}',
    },
    [NPM],
    ['npx tsc --noEmit'],
  ],
  [
    "Django's own runner",
    { 'manage.py': 'import django', 'requirements.txt': 'django', 'shop/test_a.py': '' },
    ['python3 -m venv .venv', `${PIP} -r requirements.txt`],
    [`${VENV} python manage.py test`],
  ],
  [
    'pytest, where only CI says so',
    { 'test_a.py': 'def test_a(): pass', ...workflow(['pip install pytest', 'pytest']) },
    ['python3 -m venv .venv', `${PIP} pytest`],
    [`${VENV} python -m pytest`],
  ],
  [
    'projects in folders',
    {
      'web app/package.json': pkg({ test: 'jest' }),
      'api/setup.py': '',
      'api/tests/test_a.py': '',
      'examples/package.json': pkg({ test: 'x' }),
    },
    ['cd api && python3 -m venv .venv', `cd api && ${PIP} -e .`, `cd 'web app' && ${NPM}`],
    [`cd api && ${VENV} python -m unittest discover -s tests`, "cd 'web app' && npm test"],
  ],
])('it proposes %s', async (_, files, setup, checks) => {
  expect(await propose(files)).toMatchObject({ setup, checks, unread: [] });
});

test('of the steps of CI, it takes only checks that mean the same here and add something', async () => {
  const names = 'docs api secret expression windows optional database shipped tags gitea gitlab manual'.split(' ');
  const scripts = Object.fromEntries(names.map((name) => [`check:${name}`, `node ${name}.js`]));
  const run = (name: string, more = {}) => ({ run: `npm run check:${name}`, ...more });
  const { setup, checks, leftOut } = await propose({
    'package.json': pkg({
      ...scripts,
      build: 'tsc',
      test: 'vitest',
      'test:ci': 'c8 npm test',
      'check:up': 'npm publish',
      format: 'prettier --write .',
    }),
    'core/Cargo.toml': '',
    '.github/workflows/ci.yml': stringify({
      on: ['pull_request'],
      jobs: {
        test: {
          steps: [
            {
              run: 'npm ci --legacy-peer-deps\nnpm run build && npm run test:ci\nnpm run check:docs # links\nnpm run format',
            },
            run('api', { env: { STRICT: 'yes please' } }),
            run('secret', { env: { KEY: expression('secrets.KEY') } }),
            run(`expression -- ${expression('matrix.os')}`),
            run('windows', { if: "runner.os == 'Windows'" }),
            run('optional', { 'continue-on-error': true }),
            run('up'),
            { run: 'cargo clippy -- \\\n  -D warnings', 'working-directory': './core' },
          ],
        },
        db: { services: { postgres: {} }, steps: [run('database')] },
        deploy: { steps: [run('shipped')] },
      },
    }),
    '.github/workflows/tags.yml': stringify({ on: { push: { tags: ['v*'] } }, jobs: { a: { steps: [run('tags')] } } }),
    '.gitea/workflows/ci.yaml': stringify({ on: 'push', jobs: { a: { steps: [run('gitea')] } } }),
    '.gitlab-ci.yml':
      '.base:\n  script: [npm run check:gitlab]\na:\n  extends: .base\n  tags: !reference [.x, tags]\nb:\n  when: manual\n  script: npm run check:manual\n',
  });
  expect(setup).toEqual([`${NPM} --legacy-peer-deps`, 'cd core && cargo fetch']);
  expect(checks).toEqual([
    ...[
      'npm run build',
      'npm test',
      'npm run check:gitea',
      'npm run check:docs',
      "STRICT='yes please' npm run check:api",
    ],
    ...['npm run check:gitlab', 'cd core && cargo test', 'cd core && cargo clippy -- -D warnings'],
  ]);
  expect(leftOut).toEqual([
    { command: 'npm run format', reason: '`prettier --write .` rewrites files' },
    { command: 'npm run check:up', reason: '`npm publish` publishes' },
  ]);
});

/** Only whether these programs exist is asked. */
function install(...programs: string[]) {
  const bin = makeScratch();
  for (const name of programs) symlinkSync(process.execPath, join(bin, name));
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    return removeScratch(bin);
  });
}
const expression = (text: string) => `\${{ ${text} }}`;
const script = '#!/bin/sh\nnode run.js';

test.each<[string, Record<string, string>, string[], string[]]>([
  [
    '.NET, with a matrix',
    workflow(
      [
        'dotnet restore',
        `dotnet build -c ${expression('matrix.kind')}`,
        'dotnet test --no-build',
        'dotnet pack',
        'dotnet nuget push test.nupkg',
      ],
      {
        'runs-on': expression('matrix.os'),
        strategy: { matrix: { os: ['windows-latest', 'ubuntu-latest'], kind: ['Release'] } },
      },
    ),
    ['dotnet restore'],
    ['dotnet build -c Release', 'dotnet test --no-build'],
  ],
  [
    'Ruby beside a package.json, with a database',
    {
      'package.json': pkg({ lint: 'eslint .' }),
      ...workflow(
        [
          { uses: 'ruby/setup-ruby@v1', with: { 'bundler-cache': true } },
          'bundle exec rake db:reset',
          'bundle exec rspec',
          'bundle exec rake build release',
        ],
        {
          services: { postgres: {} },
        },
      ),
    },
    [NPM, 'bundle install'],
    ['npm run lint', 'bundle exec rspec'],
  ],
  [
    'CMake on Travis',
    {
      '.travis.yml': stringify({
        script: ['mkdir build && cd build', 'cmake ..', 'ctest', 'sudo make install'],
        deploy: { script: './test-up' },
      }),
    },
    [],
    ['mkdir -p build', 'cd build && cmake ..', 'cd build && ctest'],
  ],
  [
    'no build whose configuring cannot be read',
    { Makefile: 'test:\n\t./t\n', ...workflow(['mkdir build\ncd build\ncmake $FLAGS ..\nmake']) },
    [],
    ['make test'],
  ],
  [
    'Elixir on CircleCI',
    {
      '.circleci/config.yml': stringify({
        jobs: {
          a: { steps: ['checkout', { run: 'mix deps.get' }, { run: { command: 'mix test' } }] },
          release: { steps: [{ run: 'mix compile' }] },
        },
      }),
    },
    ['mix deps.get'],
    ['mix test'],
  ],
  [
    'scripts on Woodpecker, of which one is not executable',
    {
      'ci/setup.sh': script,
      'test.sh': 'node run.js',
      'ci/test-site.sh': '#!/bin/sh\nnetlify deploy',
      '.woodpecker.yml': stringify({ steps: [{ commands: ['ci/setup.sh', './test.sh', 'ci/test-site.sh'] }] }),
    },
    ['ci/setup.sh'],
    ['bash ./test.sh'],
  ],
  [
    'Zig on Bitbucket',
    {
      'bitbucket-pipelines.yml': stringify({
        pipelines: {
          default: [{ step: { script: ['zig build test'] } }, { step: { deployment: 'a', script: ['zig build'] } }],
        },
      }),
    },
    [],
    ['zig build test'],
  ],
  [
    'nothing whose program is missing, on Azure',
    { 'azure-pipelines.yml': stringify({ steps: [{ script: 'no-such-tool test' }, { bash: 'zig build' }] }) },
    [],
    ['zig build'],
  ],
])('where no toolchain is known, it takes from CI: %s', async (_, files, setup, checks) => {
  install('dotnet', 'bundle', 'cmake', 'ctest', 'mix', 'zig');
  expect(await propose(files)).toMatchObject({ setup, checks, unread: [] });
});

test("it copies what .worktreeinclude lists, and an example in place of the user's own file", async () => {
  const files = [
    '.env',
    '.env.example',
    'db.yml.ci',
    'keys/a.pem',
    'keys/b.pem',
    'app/local[1].properties',
    'app/no.properties',
    'app/open.properties',
  ];
  const { setup, copy } = await propose({
    ...Object.fromEntries(files.map((file) => [file, 'x'])),
    '.gitignore': '.env\ndb.yml\nkeys\nlocal*\nno.properties\n',
    '.worktreeinclude': '\ufeffkeys/\r\n# Settings\r\n*.properties\r\n!no.properties\r\n',
    ...workflow(['cp db.yml.ci db.yml']),
  });
  expect(copy).toEqual([':(literal)app/local[1].properties', 'keys/']);
  expect(setup).toEqual(['test -e db.yml || cp db.yml.ci db.yml', 'test -e .env || cp .env.example .env']);
});

test('a broken file is named, and scripts that call each other end', async () => {
  const { unread, checks } = await propose({
    'package.json': pkg({ test: 'npm test && jest', lint: 7 }),
    'Cargo.toml': '[a',
    '.gitlab-ci.yml': 'a: [',
  });
  expect(unread.map((line) => line.split(':')[0])).toEqual(['.gitlab-ci.yml', 'Cargo.toml']);
  expect(checks).toEqual(['npm test', 'cargo test']);
});

test("flake8 spares the set-up's environment, and a tool gets what tox installs for it", async () => {
  const tox = [
    '[flake8]\nextend-exclude =\n  build,\n  gen',
    '[testenv]\ndeps =\n  pytest-mock>=3 # for the clock\n  old: six\n  -r{toxinidir}/more.txt\ncommands = coverage run -m pytest',
    '[testenv:docs]\ndeps = sphinx\ncommands = sphinx-build docs',
  ];
  const { setup, checks } = await propose({
    'setup.py': '',
    'more.txt': '',
    'test_a.py': 'def test_a(): pass',
    'tox.ini': tox.join('\n\n').replaceAll('\n', '\r\n'),
    ...workflow(['flake8 .']),
  });
  expect([setup.at(-1), checks.at(-1)]).toEqual([
    `${PIP} pytest flake8 'pytest-mock>=3' -r more.txt`,
    `${VENV} flake8 . --extend-exclude=build,gen,.venv`,
  ]);
});

test.each([
  ['package-lock.json', [{ run: 'npm install', env: { CI: true } }], 'npm install --no-save'],
  ['package-lock.json', ['npm install', 'npm ci'], 'npm ci'],
  ['package-lock.json', ['npm install -g npm'], 'npm ci'],
  ['yarn.lock', ['yarn'], 'yarn install --pure-lockfile'],
  ['pnpm-lock.yaml', ['pnpm install'], 'pnpm install --frozen-lockfile'],
  ['pnpm-lock.yaml', ['pnpm i --no-frozen-lockfile'], 'pnpm install --no-frozen-lockfile'],
])('with %s and a CI that runs %j, the install is as strict as that: %s', async (lock, steps, install) => {
  expect((await propose({ 'package.json': pkg({ test: 'jest' }), [lock]: '', ...workflow(steps) })).setup).toEqual([
    install,
  ]);
});

test.each([
  [{}, 'unittest discover -s tests -t .'],
  [{ 'tox.ini': '[testenv]\ncommands =\n  pytest {posargs}\n' }, 'pytest'],
])('tests that are a package, beside %j, are run by: %s', async (more, command) => {
  const { checks } = await propose({ 'setup.py': '', 'tests/__init__.py': '', 'tests/test_a.py': '', ...more });
  expect(checks).toEqual([`${VENV} python -m ${command}`]);
});

test.each([
  [['npm test'], ['npm run lint']],
  [['npm test', 'npx eslint .'], []],
  [['make all'], []],
])('where CI runs %j, the checks that it is seen not to run are %j', async (steps, outside) => {
  const { root, checks } = await propose({
    'package.json': pkg({ lint: 'eslint .', test: 'jest' }),
    ...workflow(steps),
  });
  expect(await checksOutsideCi(root, checks)).toEqual(outside);
});
