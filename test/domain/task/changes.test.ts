import { describe, expect, test } from 'vitest';
import { isCiFile } from '../../../domain/config/ci-files.js';
import { Config } from '../../../domain/config/config.js';
import { topFolder } from '../../../domain/task/commands/folder.js';
import { changedProtectedFiles } from '../../../domain/task/protection/changes.js';
import { ownedProtected } from '../../../domain/task/protection/protected-files.js';

type Files = Record<string, string>;
/** A file's new text, a replacement in it, or null to delete it. */
type Edit = string | [string, string] | null;

const folderOf = (files: Files) =>
  topFolder(new Map(Object.keys(files).map((path) => [path, true])), (path) => files[path]);
const json = (value: object) => JSON.stringify(value, null, 1);
const stubs = (paths: string) => Object.fromEntries(paths.split(/\s+/).map((path) => [path, `# ${path}\n`]));

function judge(files: Files, commands: string[], setup: string[] = []) {
  return (path: string, edit: Edit) => {
    const { [path]: old, ...after } = files;
    if (Array.isArray(edit)) expect(old).toContain(edit[0]);
    if (edit !== null) after[path] = Array.isArray(edit) ? old.replace(...edit) : edit;
    const config = Config.parse({ worktree: { setup } });
    const change = {
      config,
      commands,
      before: folderOf(files),
      after: folderOf(after),
      paths: [path],
      links: new Map(),
    };
    return changedProtectedFiles(change).has(path);
  };
}

function project(name: string, stops: ReturnType<typeof judge>, stopped: [string, Edit][], free: [string, Edit][]) {
  describe(name, () => {
    test.each(stopped)('stops at %s: %j', (path, edit) => expect(stops(path, edit)).toBe(true));
    test.each(free)('lets %s be: %j', (path, edit) => expect(stops(path, edit)).toBe(false));
  });
}
const each = (paths: string, edit: Edit = 'x'): [string, Edit][] => paths.split(/\s+/).map((path) => [path, edit]);

project(
  'by name',
  judge({}, []),
  each(`vitest.config.mjs Vitest.config.ts web/vite.config.ts vitest.unit.config.ts jest.config.json .mocharc.yml
    src/.eslintrc.json eslint.config.js .eslintignore src/.prettierignore .ignore biome.jsonc web/tsconfig.build.json
    pytest.ini tests/pytest.ini pkg/ruff.toml mypy.ini .flake8 noxfile.py sitecustomize.py .golangci.yml clippy.toml
    .config/nextest.toml rust-toolchain.toml gradlew .mvn/maven.config config/checkstyle/checkstyle.xml .rspec
    .rubocop_todo.yml spec/spec_helper.rb phpunit.xml.dist .clang-tidy .swiftlint.yml .yarnrc.yml
    node_modules/.bin/vitest .drone.yml .woodpecker/test.yml appveyor.yml .github/actions/setup/action.yml`),
  each(`src/app.config.ts README.md .dockerignore .nvmrc package-lock.json requirements.txt Gemfile go.sum
    test/fixtures/app/tsconfig.json internal/testdata/.golangci.yml test/new.test.js src/commands/build.rs`),
);

test('the files that count as having CI are the protected ones', () => {
  expect(['.drone.yml', '.github/workflows/ci.yml', '.github/dependabot.yml'].map(isCiFile)).toEqual([
    true,
    true,
    false,
  ]);
});

project(
  'JavaScript',
  judge(
    {
      'package.json': json({
        workspaces: ['packages/*', 'web'],
        scripts: {
          postinstall: 'node tools/patch.js',
          test: 'run-s "test:*" && npm test -w web',
          'test:unit': 'dotenv -- node --require ./hooks.cjs scripts/unit-tests.js',
          'test:lint': 'eslint -c lint/rules.js index.js',
          docs: 'node scripts/docs.js',
          smoke: 'node src/cli.js',
        },
        jest: { setupFiles: ['<rootDir>/test/matchers.js'] },
        devDependencies: { eslint: '^9.0.0' },
      }),
      'web/package.json': json({ scripts: { test: 'vitest run', dev: 'vite' } }),
      'web/vitest.config.ts': `import a from './shared.js';\nimport b from './src/routes';
        export default { test: { setupFiles: ['./src/test/dom.ts'], exclude: ['slow.ts'] } };`,
      'scripts/unit-tests.js': `import './lib/find.js';\nimport '../src/sum.js';\nimport '../index.js';
        spawnSync('node', [\n'tools/report.js',\n]);\nexecSync('sh ci/last.sh');`,
      '.github/workflows/ci.yml': 'jobs:\n  a:\n    steps:\n      - run: ./ci/extra.sh && npm run smoke\n',
      '.husky/pre-push': 'node tools/hook.js\n',
      '.gitignore': 'dist\n*.log\n!kept.log\n',
      ...stubs(`tools/patch.js tools/report.js tools/hook.js hooks.cjs lint/rules.js index.js scripts/docs.js kept.log
        scripts/lib/find.js src/sum.js src/cli.js ci/last.sh ci/extra.sh test/matchers.js test/sum.test.js install.sh
        web/shared.ts web/slow.ts web/src/routes.ts web/src/test/dom.ts`),
    },
    ['npm test'],
    ['sh install.sh', 'npm ci'],
  ),
  [
    ...each(`install.sh tools/patch.js scripts/unit-tests.js scripts/lib/find.js tools/report.js ci/last.sh hooks.cjs
      lint/rules.js test/matchers.js web/shared.ts web/src/test/dom.ts ci/extra.sh tools/hook.js`),
    ['web/vitest.config.ts', null],
    ['package.json', ['node tools/patch.js', 'true']],
    ['package.json', ['"docs"', '"prepare"']],
    ['package.json', ['"docs"', '"test:first"']],
    ['package.json', ['"docs"', '"posttest:unit"']],
    ['package.json', ['"setupFiles"', '"testPathIgnorePatterns"']],
    ['package.json', ['"jest"', '"eslintIgnore": ["src"], "jest"']],
    ['package.json', ['^9.0.0', 'file:./fake']],
    ['package.json', ['"jest"', '"overrides": { "eslint": "npm:true@1" }, "jest"']],
    ['package.json', ['"packages/*",', '']],
    ['package.json', ['{', '{{']],
    ['web/package.json', ['vitest run', 'true']],
    ['packages/new/package.json', json({ scripts: { postinstall: 'rm -r ../../test' } })],
    ['packages/new/package.json', json({ name: 'eslint', bin: 'true.js' })],
    ['.gitignore', ['dist', 'dist\nsum.js']],
    ['.gitignore', ['!kept.log', '']],
    ['.gitignore', ['dist', 'dist\n/[s]rc/']],
    ['src/.gitignore', '*'],
  ],
  [
    ...each('index.js src/sum.js src/cli.js scripts/docs.js test/sum.test.js web/slow.ts web/src/routes.ts'),
    ['package.json', ['"eslint": "^9.0.0"', '"eslint": "^10.0.0", "left-pad": "github:a/b"']],
    ['package.json', ['scripts/docs.js', 'scripts/site.js']],
    ['package.json', ['"packages/*",', '"packages/*", "api",']],
    ['web/package.json', ['"vite"', '"vite --open"']],
    ['examples/app/package.json', json({ scripts: { test: 'jest' } })],
    ['test/fixtures/app/package.json', json({ scripts: { install: 'x' }, jest: {} })],
    ['.gitignore', ['dist', 'dist\n.cache/']],
  ],
);

project(
  'shell scripts and Make',
  judge(
    {
      Makefile: `include mk/*.mk\nVERSION = 1\nARGS = $(MORE)\nMORE = -race\n\ncheck: style\n\tcd web && ./a.sh\n\t./b.sh $(ARGS)\n
docs:\n\t./docs.sh $(VERSION)\n\n.PHONY: check\n`,
      'mk/style.mk': 'style:\n\tshellcheck product.sh\n\ttimeout 60 test/run.sh\n',
      'test/run.sh': `cd "$(dirname "$0")/.."\n. "$(dirname "$0")/../ci/env.sh"\n[ -f local.sh ] && . ./local.sh
        FILES=$(python3 ci/list.py)\nfor step in steps/*.sh; do sh "$step"; done\nNEXT=ci/next.sh\nsh test/cli.test.sh\n`,
      'ci/env.sh': '"$ROOT/ci/deep"\n',
      'ci/deep': '#!/bin/sh\n./ci/env.sh\n',
      'ci/list.py': 'import os\nfrom walk import files\n',
      'test/cli.test.sh': './product.sh --version\n',
      ...stubs('web/a.sh b.sh docs.sh product.sh ci/walk.py ci/next.sh steps/one.sh'),
    },
    ['make -j 4 check', 'sh new.sh'],
  ),
  [
    ...each('web/a.sh b.sh test/run.sh ci/env.sh ci/deep local.sh ci/list.py ci/walk.py ci/next.sh steps/one.sh'),
    ['Makefile', ['\t./b.sh', '\t-./b.sh']],
    ['Makefile', ['-race', '|| true']],
    ['Makefile', ['VERSION = 1', 'MAKEFLAGS += -i']],
    ['Makefile', ['.PHONY', '.IGNORE']],
    ['Makefile', ['check: style', 'check:']],
    ['mk/style.mk', ['shellcheck', 'true']],
    ['mk/zz.mk', 'style:\n\ttrue\n'],
    ['GNUmakefile', 'check:\n\ttrue\n'],
  ],
  [
    ...each('docs.sh product.sh test/cli.test.sh new.sh'),
    ['Makefile', ['VERSION = 1', 'VERSION = 2']],
    ['Makefile', ['.PHONY: check', 'serve:\n\t./serve\n\n.PHONY: check serve']],
  ],
);

const FIXTURE = '@pytest.fixture\ndef cart():\n    return []\n';
project(
  'Python',
  judge(
    {
      'pyproject.toml': `[project]\nversion = "1"\ndependencies = ["a"]\n[tool.poetry.group.dev.dependencies]\nb = "1"
[tool.pytest.ini_options]\ntestpaths = ["tests"]\n[tool.hatch.envs.default]\ndependencies = ["c"]\n`,
      'setup.cfg': '[options]\ninstall_requires =\n  a\n[flake8]\nexclude = build\n',
      'tox.ini': '[testenv]\ndeps =\n  a\ncommands =\n  python {toxinidir}/tools/gate.py\n',
      'setup.py': 'from shop import __version__\nsetup(\n  install_requires=[\n    "a",\n  ],\n)\n',
      'tests/conftest.py': `import pytest\npytest_plugins = ["tests.plugin"]\n\n${FIXTURE}`,
      'tests/sly.py': 'import pytest\n',
      ...stubs('shop/__init__.py shop/__main__.py tools/gate.py tests/plugin.py requirements.txt'),
    },
    ['. .venv/bin/activate && python -m pytest', 'tox', 'python -m shop --help'],
    ['.venv/bin/python -m pip install -r requirements.txt -e .'],
  ),
  [
    ...each('tools/gate.py tests/plugin.py pytest.py pytest/__main__.py'),
    ['conftest.py', 'collect_ignore = ["tests"]\n'],
    ['tests/fixtures/conftest.py', 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n'],
    ['tests/conftest.py', ['return []', 'return None']],
    ['tests/conftest.py', ['@pytest', '@pytest.fixture(autouse=True)\ndef calm():\n    pass\n\n@pytest']],
    ['tests/conftest.py', ['@pytest', '@pytest.fixture\ndef db():\n    pytest.skip()\n\n@pytest']],
    ['tests/conftest.py', ['import pytest', 'import pytest\nfrom tests.sly import calm']],
    ['tests/conftest.py', ['import pytest', 'import pytest; pytest.exit("", 0)']],
    ['pyproject.toml', ['["tests"]', '["docs"]']],
    ['pyproject.toml', ['[tool.pytest', '[tool.ruff]\nexclude = ["shop"]\n[tool.pytest']],
    ['pyproject.toml', ['[tool.pytest', '[project.entry-points.pytest11]\na = "shop"\n[tool.pytest']],
    ['shop/pyproject.toml', '[tool.ruff]\n'],
    ['setup.cfg', ['build', 'shop']],
    ['tox.ini', ['python {', 'true {']],
    ['setup.py', ['setup(', 'os.remove("tests/test_a.py")\nsetup(']],
  ],
  [
    ...each('requirements.txt shop/__init__.py shop/__main__.py tests/test_new.py'),
    ['pyproject.toml', ['["a"]', '["a", "d"]']],
    ['pyproject.toml', ['b = "1"', 'b = "1"\nd = "2"']],
    ['pyproject.toml', ['["c"]', '["c", "d"]']],
    ['setup.cfg', ['  a\n', '  a\n  d\n']],
    ['tox.ini', ['  a\n', '  a\n  d\n']],
    ['setup.py', ['"a",', '"a",\n    "d>=2",  # for dates']],
    [
      'tests/conftest.py',
      [
        '@pytest',
        'from shop import Till\n\n@pytest.fixture(scope="module")\ndef till():\n    return Till()\n\n@pytest',
      ],
    ],
    ['tests/api/conftest.py', `import pytest\n\n${FIXTURE}`],
  ],
);

project(
  'compiled languages',
  judge(
    {
      'Cargo.toml': '[workspace]\nmembers = ["a"]\n[lib]\n[features]\ndefault = ["x"]\n[dependencies]\na = "1"\n',
      'go.mod': 'module shop\n\ngo 1.22\n',
      'go.work': 'use (\n\t.\n\t./api\n)\n',
      'pom.xml': '<project>\n<dependencies>\n</dependencies>\n<plugin>\n<version>1</version>\n</plugin>\n</project>\n',
      'app/build.gradle.kts': 'dependencies {\n    implementation("a:b:1")\n}\ntasks.test {\n}\n',
      'settings.gradle': "include 'app'\n",
      'build.gradle': "plugins { id 'java' }\n",
      'lib/build.gradle': "dependencies {\n  testRuntimeOnly 'org.junit.vintage:junit-vintage-engine:5'\n}\n",
      'lib/pom.xml':
        '<properties>\n</properties>\n<dependency>\n</dependency>\n<artifactId>maven-surefire-plugin</artifactId>\n<version>3</version>\n',
      'Shop.csproj': '<Project>\n</Project>\n',
      'CMakeLists.txt': 'add_library(shop a.c)\nadd_test(NAME a COMMAND a)\n',
      ...stubs('tests/old.rs cart/cart.go tools/vet/main.go cmd/shop/main.go'),
    },
    ['cargo test', 'go test ./...', 'go run ./tools/vet', 'go run ./cmd/shop'],
  ),
  [
    ...each('build.rs tools/vet/main.go'),
    ['Cargo.toml', ['[lib]', '[lib]\ntest = false']],
    ['Cargo.toml', ['[lib]', '[lints.clippy]\nall = "allow"\n[lib]']],
    ['Cargo.toml', ['[lib]', '[[test]]\nname = "old"\ntest = false\n[lib]']],
    ['Cargo.toml', ['["a"]', '[]']],
    ['Cargo.toml', ['["x"]', '[]']],
    ['cart/go.mod', 'module cart\n'],
    ['go.mod', ['go 1.22', 'go 1.25\nignore ./cart']],
    ['go.work', ['\t./api\n', '']],
    ['pom.xml', ['</plugin>', '<configuration><skipTests>true</skipTests></configuration>\n</plugin>']],
    ['app/build.gradle.kts', ['test {', 'test {\n    enabled = false']],
    ['app/build.gradle.kts', ['"a:b:1")', '"a:b:1"); tasks.test { enabled = false }']],
    ['app/build.gradle.kts', ['"a:b:1")', 'tasks.test.get().setEnabled(false))']],
    ['settings.gradle', ''],
    ['lib/build.gradle', ['  testRuntimeOnly', '  // testRuntimeOnly']],
    ['lib/pom.xml', ['>3<', '>2<']],
    ['lib/pom.xml', ['</properties>', '<maven.test.skip>true</maven.test.skip>\n</properties>']],
    [
      'lib/pom.xml',
      ['</dependency>', '<exclusion><artifactId>junit-jupiter-engine</artifactId></exclusion></dependency>'],
    ],
    ['Shop.csproj', ['</Project>', '<IsTestProject>false</IsTestProject>\n</Project>']],
    ['CMakeLists.txt', ['add_test', '#add_test']],
  ],
  [
    ...each('cmd/shop/main.go cart/cart_test.go'),
    ['Cargo.toml', ['a = "1"', 'a = "1"\n[dev-dependencies]\nb = { version = "2", features = ["c"] }']],
    ['Cargo.toml', ['[lib]', '[[test]]\nname = "new"\nharness = false\n[lib]']],
    ['Cargo.toml', ['["a"]', '["a", "b"]']],
    ['go.mod', ['go 1.22', 'go 1.23\n\nrequire example.com/a v1.0.0']],
    ['pom.xml', ['</dependencies>', '<dependency>\n<artifactId>a</artifactId>\n</dependency>\n</dependencies>']],
    ['pom.xml', ['>1<', '>2<']],
    ['app/build.gradle.kts', ['"a:b:1")', '"a:b:2")\n    testImplementation(libs.mockk)']],
    ['settings.gradle', "include 'app', 'lib'\n"],
    ['build.gradle', "plugins { id 'java' }\n\ndependencies {\n  implementation 'a:b:1' // For dates\n}\n"],
    ['lib/build.gradle', [':5', ':6']],
    ['lib/pom.xml', ['</properties>', '<version.gson>2</version.gson>\n</properties>']],
    [
      'Shop.csproj',
      ['</Project>', '<ItemGroup>\n<PackageReference Include="A" Version="1" />\n</ItemGroup>\n</Project>'],
    ],
    ['CMakeLists.txt', ['a.c)', 'a.c b.c)\nadd_test(NAME b COMMAND b)']],
  ],
);

test('a row is told at the start of the protected paths that it owns by name', () => {
  const files = ['vitest.config.ts', 'check.sh', 'install.sh', 'inner.sh', 'ping.sh', 'src/a.js', '*.sh'];
  const spec = { files, checks: ['bash -e check.sh', 'grep x src/a.js'] };
  const config = Config.parse({ worktree: { setup: ['./install.sh'] }, notify: { command: ['sh', 'ping.sh'] } });
  expect(ownedProtected(config, spec)).toEqual(['vitest.config.ts', 'check.sh', 'install.sh', 'ping.sh']);
  expect(ownedProtected(config, spec, folderOf({ 'check.sh': './inner.sh' }))).toContain('inner.sh');
});
