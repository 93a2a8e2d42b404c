import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { freezeConfig } from '../../../adapters/project/freeze-config.js';
import { onlyInstalls } from '../../../adapters/project/only-installs.js';
import { readConfigText } from '../../../adapters/project/project.js';
import { proposeCommands } from '../../../adapters/project/propose.js';
import { parseConfigFile } from '../../../domain/sources/config-file.js';
import { makeScratch, removeScratch } from '../../support/scratch.js';

async function checkoutWith(files: Record<string, string>) {
  const root = makeScratch();
  onTestFinished(() => removeScratch(root));
  await execa('git', ['init', '--quiet', root]);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

const pkg = (scripts: object, more = {}) => JSON.stringify({ scripts, ...more });
const PLAIN = { 'package.json': pkg({ build: 'tsc', ci: 'tsc' }) };
const MONEY = { 'libs/money/pyproject.toml': '[project]\nname = "money"', 'a.py': '' };
const uv = (source: string) => ({ 'pyproject.toml': `[tool.uv.sources]\nmoney = { ${source} }`, 'uv.lock': '' });

test.each([
  [{}, false],
  [{ 'package.json': pkg({ prepare: 'husky || true', preinstall: 'npx only-allow pnpm' }) }, true],
  [{ 'package.json': pkg({ prepare: 'husky && npm run build', build: 'tsc' }) }, false],
  [{ 'package.json': pkg({ postinstall: 'cp src/a.js lib/' }) }, false],
  [
    {
      'package.json': pkg({}, { workspaces: ['libs/*'] }),
      'libs/b/package.json': pkg({ postinstall: 'prisma generate' }),
    },
    false,
  ],
  [{ 'package.json': pkg({}, { dependencies: { a: 'file:./a' } }), 'pnpm-lock.yaml': '' }, false],
  [{ 'package.json': pkg({}), 'yarn.lock': '' }, true],
  [{ 'web/package.json': pkg({}), 'api/go.mod': 'module api' }, true],
  [{ 'web/package.json': pkg({ prepare: 'tsc' }), 'api/go.mod': 'module api' }, false],
  [{ 'Cargo.toml': '[package]\nname = "a"' }, true],
  [{ 'pyproject.toml': '[project]\nname = "a"\n[dependency-groups]\ndev = ["pytest"]', 'a.py': '' }, true],
  [{ 'pyproject.toml': '[build-system]\nrequires = ["maturin"]', 'a.py': '' }, false],
  [{ 'pyproject.toml': '[tool.poetry]\nname = "a"', 'poetry.lock': '' }, true],
  [{ ...MONEY, 'requirements.txt': 'requests>=2 # libs/money\r\n-e libs/money\r\n' }, true],
  [{ ...MONEY, 'requirements.txt': 'libs/money\n' }, false],
  [
    {
      ...MONEY,
      'requirements.txt': '-r deps/own.txt\n',
      'deps/own.txt': '-r more.txt',
      'deps/more.txt': './libs/money',
    },
    false,
  ],
  [{ ...MONEY, 'requirements.txt': '-r requirements.txt\n' }, true],
  [uv('path = "libs/money", editable = true'), true],
  [{ ...MONEY, 'requirements.txt': [...'libs/money'].join('\0') }, false],
  [{ ...MONEY, 'requirements.txt': '-r https://example.com/more.txt' }, false],
  [uv('path = "libs/money"'), false],
])('the set-up that is proposed for %j only installs: %s', async (files, expected) => {
  const root = await checkoutWith(files);
  expect(await onlyInstalls(root, (await proposeCommands(root)).setup)).toBe(expected);
});

test.each([
  [['npm ci'], true],
  [['corepack enable', 'pnpm install --frozen-lockfile > /dev/null 2>&1'], true],
  [['yarn'], true],
  [['npm ci', 'test -e .env || cp .env.example .env'], true],
  [['sh install.sh'], true],
  [['npm ci --prefix native'], false],
  [['npm ci', 'npm run build'], false],
  [['npm ci && cp src/a.js lib/'], false],
  [['npm install ./native'], false],
  [['sh build.sh'], false],
  [['pip install .'], false],
  [['npm ci --cache /tmp/$WAVE_ROW'], false],
  [['npm ci > install.log'], false],
  [['./gradlew assemble'], false],
  [['true'], false],
])('the set-up %j only installs: %s', async (setup, expected) => {
  const scripts = { 'install.sh': 'set -e\nnpm ci\n', 'build.sh': 'npm ci\nmake\n' };
  const root = await checkoutWith({
    ...PLAIN,
    ...scripts,
    '.env.example': '',
    'native/package.json': pkg({}),
    'native/binding.gyp': '',
  });
  expect(await onlyInstalls(root, setup)).toBe(expected);
});

async function frozen(stated: object, pinned?: object) {
  const root = await checkoutWith({ ...PLAIN, 'wave.config.json': JSON.stringify(stated) });
  const { config } = parseConfigFile(await readConfigText(root));
  return freezeConfig({ root, config }, pinned && { pinned: { config: pinned } });
}

test.each([
  [{ setup: ['npm ci'] }, true],
  [{ setup: ['npm ci'], reuse: false }, false],
  [{ setup: ['npm run build'] }, false],
  [{ setup: ['npm run build'], reuse: true }, true],
])('a wave stores the worktree settings %j with reuse %s', async (worktree, reuse) => {
  expect((await frozen({ worktree })).worktree.reuse).toBe(reuse);
});

test("a wave's pinned keys hold where the file leaves them out, and yield to what it states", async () => {
  const pinned = {
    host: { replies: false, ciSettleSeconds: 0 },
    review: { proveTests: false },
    worktree: { reuse: false },
  };
  const stated = { host: { replies: true, ciSettleSeconds: null }, worktree: { setup: ['npm ci'] } };
  expect(await frozen(stated, pinned)).toMatchObject({
    host: { replies: true, ciSettleSeconds: 0 },
    review: { proveTests: false },
    worktree: { setup: ['npm ci'], reuse: false },
  });
});
