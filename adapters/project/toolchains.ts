import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';

/** How one kind of project is installed and checked. */
export interface Toolchain {
  name: string;
  setup: string[];
  checks: string[];
}

interface Folder {
  has(name: string): boolean;
  /** Empty when there is no such file. */
  read(name: string): Promise<string>;
}

async function node({ has, read }: Folder): Promise<Toolchain | null> {
  if (!has('package.json')) return null;
  const { scripts, packageManager } = parse(await read('package.json')) ?? {};
  const managers = [
    { name: 'pnpm', lock: 'pnpm-lock.yaml', frozen: 'pnpm install --frozen-lockfile' },
    {
      name: 'yarn',
      lock: 'yarn.lock',
      frozen: `yarn install ${has('.yarnrc.yml') ? '--immutable' : '--frozen-lockfile'}`,
    },
    { name: 'bun', lock: 'bun.lock', frozen: 'bun install --frozen-lockfile' },
    { name: 'npm', lock: 'package-lock.json', frozen: 'npm ci' },
  ];
  const manager =
    managers.find(({ name }) => String(packageManager).startsWith(`${name}@`)) ??
    managers.find(({ lock }) => has(lock));
  const program = manager?.name ?? 'npm';
  // A lock file that set-up made would end up in every row's commit.
  const loose = program === 'npm' ? 'npm install --no-package-lock' : `${program} install`;
  const checks = ['lint', 'typecheck', 'test']
    .filter((script) => typeof scripts?.[script] === 'string' && !scripts[script].includes('no test specified'))
    .map((script) => (script === 'test' && program !== 'bun' ? `${program} test` : `${program} run ${script}`));
  return { name: 'node', setup: [manager && has(manager.lock) ? manager.frozen : loose], checks };
}

async function python({ has, read }: Folder): Promise<Toolchain | null> {
  const manifests = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'requirements-dev.txt'].filter(has);
  if (manifests.length === 0) return null;
  const texts = await Promise.all(manifests.map(read));
  const usesPytest = has('pytest.ini') || has('conftest.py') || texts.some((text) => text.includes('pytest'));
  const folder = ['tests', 'test'].find(has);
  const tests = usesPytest ? ['-m pytest'] : folder ? [`-m unittest discover -s ${folder}`] : [];
  const [setup, interpreter] = has('uv.lock')
    ? [['uv sync --frozen'], 'uv run python']
    : has('poetry.lock')
      ? [['poetry install'], 'poetry run python']
      : [[], 'python3'];
  return { name: 'python', setup, checks: tests.map((args) => `${interpreter} ${args}`) };
}

async function make({ has, read }: Folder): Promise<Toolchain | null> {
  const text = await read(['GNUmakefile', 'makefile'].find(has) ?? 'Makefile');
  const target = ['test', 'check'].find((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(text));
  return target ? { name: 'make', setup: [], checks: [`make ${target}`] } : null;
}

/** The toolchains that the files at the repository's root point to. Nothing is run. */
export async function findToolchains(root: string): Promise<Toolchain[]> {
  const names = new Set(await readdir(root));
  const folder: Folder = {
    has: (name) => names.has(name),
    read: (name) => readFile(join(root, name), 'utf8').catch(() => ''),
  };
  const found = [
    await node(folder),
    names.has('Cargo.toml') ? { name: 'rust', setup: ['cargo fetch'], checks: ['cargo test'] } : null,
    names.has('go.mod') ? { name: 'go', setup: ['go mod download'], checks: ['go vet ./...', 'go test ./...'] } : null,
    await python(folder),
  ].filter((toolchain) => toolchain !== null);
  // Beside another toolchain, a Makefile mostly wraps the same tests.
  const fallback = found.some(({ checks }) => checks.length > 0) ? null : await make(folder);
  return fallback ? [...found, fallback] : found;
}
