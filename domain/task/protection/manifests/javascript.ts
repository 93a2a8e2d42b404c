import { dig, entriesOf, keysOf, textsOf } from '../../commands/folder.js';
import { LIFE_CYCLE } from '../../commands/packages.js';
import { dataOf, linesOf, type ManifestReader } from './settings.js';

const TOOL_KEYS =
  `jest jest-junit mocha ava tap vitest jasmine nyc c8 tsd babel eslintConfig eslintIgnore prettier stylelint xo
  standard semistandard ts-standard knip ts-node remarkConfig markdownlint-cli2 size-limit typeCoverage wireit nx config
  husky simple-git-hooks pre-commit lint-staged commitlint`.split(/\s+/);

const DEPENDENCY_KEYS = ['dependencies', 'devDependencies', 'optionalDependencies', 'overrides', 'resolutions'];
/** Packages whose program has another name. */
const PACKAGE_OF: Record<string, string> = {
  tsc: 'typescript',
  biome: '@biomejs/biome',
  playwright: '@playwright/test',
};

/** The settings that tools keep in a package.json. */
export const toolSettingsIn = (manifest: unknown): string =>
  JSON.stringify(Object.fromEntries(TOOL_KEYS.map((key) => [key, dig(manifest, key)])), null, 1);

/** A check's program may get another version, but may not come from a folder, an address or another package. */
function replacedTools(tables: unknown[], programs: ReadonlySet<string>): string[] {
  const packages = [...programs].map((name) => PACKAGE_OF[name] ?? name);
  return tables.flatMap(entriesOf).flatMap(([name, source]) => {
    const isTool = packages.includes(name.replace(/^\*\*\//, '').replace(/(?<=.)@.*/, ''));
    return isTool && /^(?!catalog:).*[:/]|^\./.test(String(source)) ? `${name}: ${source}` : [];
  });
}

const membersIn = (globs: string[], key: string): { fixed: string[]; growing: string[] } => ({
  fixed: globs.filter((glob) => glob.startsWith('!')).map((glob) => `${key}: ${glob}`),
  growing: globs.map((glob) => `${key}: ${glob}`),
});

export const packageJson: ManifestReader = (manifest) => {
  const data = dataOf(manifest);
  const { scripts, programs } = manifest;
  const isRun = ([name]: [string, unknown]): boolean => scripts.has(name) || LIFE_CYCLE.includes(name);
  const [bin, pnpm, workspaces] = [dig(data, 'bin'), dig(data, 'pnpm'), dig(data, 'workspaces')];
  const own = typeof bin === 'string' ? [String(dig(data, 'name')).replace(/^@.*\//, '')] : keysOf(bin);
  const tables = [
    ...DEPENDENCY_KEYS.map((key) => dig(data, key)),
    dig(pnpm, 'overrides'),
    dig(pnpm, 'patchedDependencies'),
  ];
  const members = membersIn(textsOf([workspaces, dig(workspaces, 'packages')]), 'workspaces');
  return {
    fixed: [
      ...linesOf(Object.fromEntries(entriesOf(dig(data, 'scripts')).filter(isRun)), ''),
      ...TOOL_KEYS.flatMap((key) => linesOf(dig(data, key), key)),
      ...own.filter((name) => programs.has(name)).map((name) => `bin: ${name}`),
      ...textsOf(dig(data, 'packageManager')).flatMap((pin) => (pin.includes(':') ? `packageManager: ${pin}` : [])),
      ...replacedTools(tables, programs),
      ...members.fixed,
    ],
    growing: members.growing,
  };
};

export const pnpmWorkspace: ManifestReader = (manifest) => {
  const data = dataOf(manifest);
  const members = membersIn(textsOf(dig(data, 'packages')), 'packages');
  const tables = ['catalog', 'overrides', 'patchedDependencies'].map((key) => dig(data, key));
  const free =
    /^(packages|catalogs?|overrides|packageExtensions|allowBuilds|minimumReleaseAge\w*|trustPolicy\w*|peerDependencyRules|(?!config)\w+Dependencies)$/;
  return {
    fixed: [...linesOf(data, '', free), ...replacedTools(tables, manifest.programs), ...members.fixed],
    growing: members.growing,
  };
};

export const denoJson: ManifestReader = (manifest) => ({
  fixed: linesOf(dataOf(manifest), '', /^(name|version|license|exports|imports|scopes|publish)$/),
});
