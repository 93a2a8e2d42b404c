import { posix } from 'node:path';
import { shellWord } from '../../../domain/base/text.js';
import { dig, type Folder } from '../../../domain/task/commands/folder.js';
import { isYarnBerry, membersOf, scriptsOf } from '../../../domain/task/commands/packages.js';
import { isNodeTool } from '../../../domain/task/commands/tools.js';
import { isLockedBy } from '../folder.js';
import type { Toolchain } from './toolchain.js';

const LOCKS = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
type Manager = keyof typeof LOCKS;
const MANAGERS = Object.keys(LOCKS) as Manager[];

/** Where it can, an install leaves the lock file alone, since what it wrote there would end up in a row's commit. */
const INSTALLS: Record<Manager | 'berry', [strict: string, lenient: string, unlocked: string]> = {
  npm: ['npm ci', 'npm install --no-save', 'npm install --no-package-lock'],
  pnpm: ['pnpm install --frozen-lockfile', 'pnpm install --no-frozen-lockfile', 'pnpm install'],
  yarn: ['yarn install --frozen-lockfile', 'yarn install --pure-lockfile', 'yarn install'],
  berry: ['yarn install --immutable', 'yarn install --no-immutable', 'yarn install --no-immutable'],
  bun: ['bun install --frozen-lockfile', 'bun install --no-save', 'bun install'],
};

/** The names of scripts that check, in the order in which they run: the quick ones first. */
const CHECK_SCRIPTS = [
  /^((format|fmt|prettier)[:-]check|check[:-](format|fmt))$/,
  /^(lint|lint[:-]check|check[:-]lint)$/,
  /^(types?[:-]?check|(check|test|lint)[:-]types?|tsc)$/,
  /^check$/,
  /^test$/,
];

/** Whether CI installs only in ways that let the lock file be out of date. It then often is, and nobody knows. */
function isLenient(manager: Manager | 'berry', ci: readonly string[]): boolean {
  const installs = ci.filter((step) => /^(npm|pnpm|yarn|bun)( (ci|i|install))?( -\S+)*$/.test(step));
  // In CI, these two are strict unless they are told otherwise.
  const lenient =
    manager === 'pnpm' || manager === 'berry' ? / --no-(frozen|immutable)/ : /^(?!.*( ci\b|--frozen|--immutable))/;
  return installs.length > 0 && installs.every((step) => lenient.test(step));
}

function installOf(folder: Folder, given: Manager, steps: readonly string[]): string {
  const ci = steps.map((step) => step.replace(/^(\w+=('[^']*'|\S*) )+/, ''));
  const manager = given === 'yarn' && isYarnBerry(folder) ? 'berry' : given;
  const isLocked = LOCKS[given].some((lock) => isLockedBy(folder, lock, 'package.json'));
  const [strict, lenient, unlocked] = INSTALLS[manager];
  const peers = manager === 'npm' && ci.some((step) => /^npm (ci|i|install) .*--legacy-peer-deps/.test(step));
  return `${isLocked ? (isLenient(manager, ci) ? lenient : strict) : unlocked}${peers ? ' --legacy-peer-deps' : ''}`;
}

function inMembers(folder: Folder, manager: Manager, script: string, owners: Folder[]): string[] {
  if (manager === 'npm') return [`npm run ${script} --workspaces --if-present`];
  if (manager === 'pnpm') return [`pnpm --recursive run ${script}`];
  if (manager === 'bun') return [`bun run --filter '*' ${script}`];
  if (isYarnBerry(folder)) return [`yarn workspaces foreach --all run ${script}`];
  // Yarn 1 fails at the first package that lacks the script.
  return owners.map(({ path }) => `yarn --cwd ${shellWord(posix.relative(folder.path, path))} run ${script}`);
}

function compileOf(folder: Folder, manager: Manager): string | undefined {
  const hasCompiler = ['dependencies', 'devDependencies'].some((key) =>
    dig(folder.data('package.json'), key, 'typescript'),
  );
  if (!hasCompiler || !folder.has('tsconfig.json')) return undefined;
  const runner = { npm: 'npx', pnpm: 'pnpm exec', yarn: 'yarn run', bun: 'bun run' }[manager];
  // Without --build, a tsconfig.json that only refers to others compiles nothing.
  return `${runner} tsc ${dig(folder.data('tsconfig.json'), 'references') ? '--build' : '--noEmit'}`;
}

const checksIn = (folder: Folder, kind: RegExp): string[] =>
  [...scriptsOf(folder)].flatMap(([name, text]) =>
    kind.test(name) && !text.includes('no test specified') ? name : [],
  );

export function node(folder: Folder, ci: readonly string[]): Toolchain | null {
  if (!folder.has('package.json')) return null;
  const pinned = String(dig(folder.data('package.json'), 'packageManager'));
  const manager =
    MANAGERS.find((name) => pinned.startsWith(`${name}@`)) ??
    MANAGERS.find((name) => LOCKS[name].some(folder.has)) ??
    (folder.has('pnpm-workspace.yaml') ? 'pnpm' : 'npm');
  const members = membersOf(folder);
  const scripts = CHECK_SCRIPTS.flatMap((kind) => {
    const own = checksIn(folder, kind);
    if (own.length > 0)
      return own.map((name) => (name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`));
    return [...new Set(members.flatMap((member) => checksIn(member, kind)))].flatMap((name) => {
      const owners = members.filter((member) => checksIn(member, kind).includes(name));
      // npm's placeholder for `test` fails, so the packages that have a real one are named.
      const hasPlaceholder = members.some((member) => scriptsOf(member).has(name) && !owners.includes(member));
      return hasPlaceholder
        ? owners.map(({ path }) => `cd ${shellWord(posix.relative(folder.path, path))} && ${manager} run ${name}`)
        : inMembers(folder, manager, name, owners);
    });
  });
  // Where CI builds, the tests may need what is built.
  const builds = scriptsOf(folder).has('build') && ci.some((step) => /^(npm|pnpm|yarn|bun) (run )?build$/.test(step));
  return {
    name: 'node',
    setup: [installOf(folder, manager, ci)],
    scripts: [...(builds ? [`${manager} run build`] : []), ...scripts],
    builds: ['generate', 'codegen', 'build']
      .filter((name) => scriptsOf(folder).has(name))
      .map((name) => `${manager} run ${name}`),
    compile: compileOf(folder, manager),
    // Outside a script or npx, a linter's bare name means one that CI installed for itself.
    adopt: (command, calls) =>
      calls.some(
        (call) => isNodeTool(call) && !call.inPackage && !call.path.includes('/') && !/^(node|bun)$/.test(call.program),
      )
        ? null
        : command,
  };
}
