// What dependencies.test.ts does with npm, with the other package managers. They must be on PATH.

import { execSync } from 'node:child_process';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { expectRowsToMerge, lockedProject, type Manager, npm, workspaceFiles } from './locks.js';

const berry = dirname(execSync('npm exec --yes --package @yarnpkg/cli-dist@4 -- which yarn').toString().trim());
const [{ PATH }, home] = [process.env, homedir()];
const bun: Manager = {
  ...npm,
  lock: 'bun.lock',
  add: (name) => `cd packages/a; bun add --ignore-scripts ${name}`,
  strict: 'bun install --frozen-lockfile --ignore-scripts',
};
const python = (more: string) =>
  `[project]\nname = "app"\nversion = "0"\nrequires-python = ">=3.9"\ndependencies = []\n\n${more}`;

const MANAGERS: Record<string, Manager> = {
  shrinkwrap: { ...npm, lock: 'npm-shrinkwrap.json', add: (name) => `${npm.add(name)}; npm shrinkwrap` },
  pnpm: {
    ...npm,
    lock: 'pnpm-lock.yaml',
    files: () => ({ ...workspaceFiles(), 'app/pnpm-workspace.yaml': 'packages:\n  - packages/*\n' }),
    add: (name) => `pnpm --filter a add --lockfile-only --ignore-scripts ${name}`,
    strict: 'pnpm install --frozen-lockfile --ignore-scripts',
  },
  'Yarn 1': {
    lock: 'yarn.lock',
    files: (url) => ({ ...workspaceFiles(), 'app/.yarnrc': `registry "${url}/npm"\ndisable-self-update-check true\n` }),
    env: npm.env,
    add: (name) => `yarn workspace a add --ignore-scripts ${name}`,
    strict: 'yarn install --ignore-scripts',
  },
  'Yarn 4': {
    lock: 'yarn.lock',
    files: (url) => ({
      ...workspaceFiles(),
      'app/.yarnrc.yml': `npmRegistryServer: ${url}/npm\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n`,
    }),
    env: () => ({ PATH: `${berry}:${PATH}` }),
    add: (name) => `yarn workspace a add --mode=update-lockfile ${name}`,
    strict: 'yarn install --immutable --mode=skip-build',
  },
  Bun: bun,
  Cargo: {
    lock: 'Cargo.lock',
    files: (url) => ({
      'app/Cargo.toml': '[workspace]\nmembers = ["a"]\nresolver = "2"\n',
      'app/a/Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
      'app/a/src/lib.rs': '',
      'app/.cargo/config.toml': `[source]\ncrates-io.replace-with = "own"\nown.registry = "sparse+${url}/crates/"\n`,
    }),
    env: () => ({ RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(home, '.rustup') }),
    add: (name) => `cargo add --package a ${name}; cargo update --workspace`,
    strict: 'cargo update --workspace --locked',
  },
  Go: {
    lock: 'go.sum',
    files: () => ({ 'app/go.mod': 'module app\n\ngo 1.21\n' }),
    env: (url) => ({ GOPROXY: `${url}/go`, GOSUMDB: 'off', GOFLAGS: '-modcacherw' }),
    add: (name) => `printf 'package app\nimport _ "example.test/${name}"\n' > ${name}.go; go mod tidy`,
    strict: 'go list -deps ./...; go mod verify',
  },
  Bundler: {
    lock: 'Gemfile.lock',
    files: (url) => ({ 'app/Gemfile': `source "${url}/gems"\n` }),
    env: () => ({}),
    add: (name) => `echo 'gem "${name}"' >> Gemfile; bundle lock`,
    strict: 'bundle lock',
  },
  uv: {
    lock: 'uv.lock',
    files: (url) => ({ 'app/pyproject.toml': python(`[[tool.uv.index]]\nurl = "${url}/simple"\ndefault = true\n`) }),
    env: () => ({}),
    add: (name) => `uv add --no-sync ${name}`,
    strict: 'uv sync --locked',
  },
  Poetry: {
    lock: 'poetry.lock',
    files: (url) => ({
      'app/pyproject.toml': python(`[[tool.poetry.source]]\nname = "own"\nurl = "${url}/simple"\n`),
    }),
    env: () => ({ POETRY_KEYRING_ENABLED: 'false', POETRY_VIRTUALENVS_CREATE: 'false' }),
    add: (name) => `poetry add --lock ${name}`,
    strict: 'poetry check --lock',
  },
};

test.each(Object.keys(MANAGERS))('three rows each add a package with %s, and none is upgraded', async (name) => {
  const lock = await expectRowsToMerge(MANAGERS[name], ['left', 'middle', 'right']);
  expect(lock).not.toContain('1.7.0');
});

test('three rows each add a package to the binary lock file of Bun', async () => {
  const files = () => ({ ...workspaceFiles(), 'app/bunfig.toml': '[install]\nsaveTextLockfile = false\n' });
  await expectRowsToMerge({ ...bun, lock: 'bun.lockb', files }, ['left', 'middle', 'right']);
});

const REMOVALS = {
  shrinkwrap: 'npm uninstall --package-lock-only --ignore-scripts --workspace a gone',
  pnpm: 'pnpm --filter a remove --lockfile-only gone',
  'Yarn 1': 'yarn workspace a remove --ignore-scripts gone',
  'Yarn 4': 'yarn workspace a remove --mode=update-lockfile gone',
  Bun: 'cd packages/a; bun remove --ignore-scripts gone',
  Cargo: 'cargo remove --package a gone',
  Bundler: 'echo "$(grep -v gone Gemfile)" > Gemfile; bundle lock',
  uv: 'uv remove --no-sync gone',
  Poetry: 'poetry remove --lock gone',
};

test.each(Object.keys(REMOVALS))('with %s, one row drops a package whose dependency the other needs', async (name) => {
  const manager = MANAGERS[name];
  const box = await lockedProject(manager, ['kept', 'gone']);
  const heads = [await box.change(REMOVALS[name]), await box.change(manager.add('left'))];
  box.registry.publish();
  await box.sh('rm -rf "$HOME"/.npm "$HOME"/.cache "$HOME"/.bun "$HOME"/.bundle "$HOME"/.yarn "$HOME"/.cargo/registry');
  await box.merge(...heads);
  await box.sh(`cd app; ${manager.strict}`);
  const lock = await box.read(`app/${manager.lock}`);
  expect(lock).toContain('deep');
  expect(lock).not.toMatch(/gone|1\.7\.0/);
});
