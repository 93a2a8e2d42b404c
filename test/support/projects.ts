// Small projects of four toolchains, and the real programs that they need.
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { cachedTool } from './tools.js';

export interface SampleProject {
  files: Record<string, string>;
  /** What its programs need in the environment, with PATH. */
  env: Record<string, string>;
  /** What a contributor runs after cloning. */
  install?: string;
  /** The files of a change that adds the function `name` with its test, which expects 1. */
  change(name: string, value: number): Record<string, string>;
}

const pathWith = (folder: string) => `${folder}${delimiter}${process.env.PATH}`;
const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

const PNPM = '10.34.10';
const HOOK_TOOLS = {
  husky: '9.1.7',
  'lint-staged': '16.3.4',
  '@commitlint/cli': '19.8.1',
  '@commitlint/config-conventional': '19.8.1',
};

export async function pnpmWorkspace(): Promise<SampleProject> {
  const member = (name: string, more = {}) =>
    json({ name, version: '1.0.0', type: 'module', scripts: { test: 'node --test' }, ...more });
  const manifests = {
    'package.json': json({
      private: true,
      scripts: { prepare: 'husky', lint: 'node --check packages/core/index.js' },
      devDependencies: HOOK_TOOLS,
      'lint-staged': { '*.js': 'node tidy.cjs' },
      commitlint: { extends: ['@commitlint/config-conventional'] },
    }),
    'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
    'packages/core/package.json': member('core'),
    'packages/app/package.json': member('app', { dependencies: { core: 'workspace:*' } }),
  };
  // The store is filled once, so that no test asks a registry.
  const tools = await cachedTool(`pnpm-${PNPM}-${Object.values(HOOK_TOOLS).join('-')}`, async (folder) => {
    await execa('npm', ['install', '--no-audit', '--no-fund', '--prefix', folder, `pnpm@${PNPM}`]);
    const cwd = join(folder, 'project');
    for (const [path, text] of Object.entries(manifests)) {
      await mkdir(dirname(join(cwd, path)), { recursive: true });
      await writeFile(join(cwd, path), text);
    }
    const flags = ['--ignore-scripts', '--store-dir', join(folder, 'store')];
    await execa(join(folder, 'node_modules/.bin/pnpm'), ['install', ...flags], { cwd });
    await rm(join(cwd, 'node_modules'), { recursive: true });
  });
  return {
    env: {
      PATH: pathWith(join(tools, 'node_modules/.bin')),
      npm_config_store_dir: join(tools, 'store'),
      npm_config_offline: 'true',
      npm_config_update_notifier: 'false',
    },
    install: 'pnpm install --frozen-lockfile',
    files: {
      ...manifests,
      'pnpm-lock.yaml': await readFile(join(tools, 'project/pnpm-lock.yaml'), 'utf8'),
      '.gitignore': 'node_modules\n',
      '.husky/pre-commit': 'pnpm exec lint-staged\n',
      '.husky/commit-msg': 'pnpm exec commitlint --edit "$1"\n',
      'tidy.cjs': `const fs = require('node:fs');
for (const file of process.argv.slice(2)) fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/ +$/gm, ''));
`,
      'packages/core/index.js': 'export {};\n',
    },
    change: (name, value) => ({
      [`packages/core/${name}.js`]: `export const ${name} = () => ${value};   \n`,
      [`packages/app/${name}.test.js`]: `import assert from 'node:assert';\nimport { ${name} } from 'core/${name}.js';\nassert.equal(${name}(), 1);\n`,
    }),
  };
}

export async function cargoWorkspace(): Promise<SampleProject> {
  const crate = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  // rustup finds no toolchain from a sandbox's home.
  const { stdout: sysroot } = await execa('rustc', ['--print', 'sysroot']);
  return {
    env: { PATH: pathWith(join(sysroot, 'bin')), CARGO_NET_OFFLINE: 'true' },
    install: 'cargo generate-lockfile',
    files: {
      '.gitignore': 'target\n',
      'Cargo.toml': `${crate('app')}\n[workspace]\nmembers = ["money"]\n\n[dependencies]\nmoney = { path = "money" }\n`,
      'src/lib.rs': 'pub use money::cents;\n',
      'money/Cargo.toml': crate('money'),
      'money/src/lib.rs': 'pub fn cents() -> u32 {\n    100\n}\n',
    },
    change: (name, value) => ({
      [`money/tests/${name}.rs`]: `#[test]\nfn ${name}() {\n    assert_eq!(money::cents() * ${value}, 100);\n}\n`,
    }),
  };
}

export async function goModule(): Promise<SampleProject> {
  // The standard library is compiled once.
  const cache = await cachedTool('go-build', async () => {});
  return {
    env: { GOCACHE: cache, GOPROXY: 'off', GOTOOLCHAIN: 'local' },
    files: { 'go.mod': 'module example.com/shop\n\ngo 1.19\n', 'shop.go': 'package shop\n' },
    change: (name, value) => ({
      [`${name}.go`]: `package shop\n\nfunc ${name}() int { return ${value} }\n`,
      [`${name}_test.go`]: `package shop\n\nimport "testing"\n\nfunc Test_${name}(t *testing.T) {\n\tif ${name}() != 1 {\n\t\tt.Fail()\n\t}\n}\n`,
    }),
  };
}

/** A build backend in the tree, so that an editable install needs no package index. */
const BACKEND = `import os, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    name = "shop-1.0-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, name), "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src") + "\\n")
        wheel.writestr("shop-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: shop\\nVersion: 1.0\\n")
        wheel.writestr("shop-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("shop-1.0.dist-info/RECORD", "")
    return name
`;

export async function pythonPackage(): Promise<SampleProject> {
  return {
    env: { PIP_NO_INDEX: '1', PIP_DISABLE_PIP_VERSION_CHECK: '1' },
    files: {
      '.gitignore': '.venv\n__pycache__\n',
      'pyproject.toml':
        '[project]\nname = "shop"\nversion = "1.0"\n\n[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["tools"]\n',
      'tools/backend.py': BACKEND,
      'src/shop/__init__.py': '',
      'tests/test_shop.py':
        'import unittest\nimport shop\n\nclass Shop(unittest.TestCase):\n    def test_name(self):\n        self.assertEqual(shop.__name__, "shop")\n',
    },
    change: (name, value) => ({
      [`src/shop/${name}.py`]: `def ${name}():\n    return ${value}\n`,
      [`tests/test_${name}.py`]: `import unittest\nfrom shop.${name} import ${name}\n\nclass Case(unittest.TestCase):\n    def test(self):\n        self.assertEqual(${name}(), 1)\n`,
    }),
  };
}
