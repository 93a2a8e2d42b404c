// How each lock file is made again after a merge. A package manager keeps the versions that it finds in the file, so it
// is given a draft with the entries of both sides. It then only has to mend how they fit together.

import { attempt } from 'es-toolkit';
import { fieldName, isLater, type MergeRules, mapSides, mergeOutlines, type Sides } from './merge-outlines.js';
import { withLostVersions } from './npm-lock.js';
import { bodyOf, type Part, readIndented, readJson, readToml } from './outline.js';

interface LockFile {
  /** Null if the sides cannot be read. The draft is then our side. */
  draft?(texts: Sides<string>): string | null;
  /** Runs in the file's folder, upgrades nothing, and runs no install script. */
  command?(text: string, setup: readonly string[]): string;
}

interface Entries {
  read(text: string): Part;
  /** The paths of the lists of packages. */
  lists: RegExp;
  nameOf(entry: Part): string;
  keyOf?(entry: Part): string;
}

const fieldOf = (entry: Part | undefined, name: string): string | undefined =>
  entry?.parts.find(({ head }) => head.replace(/^"/, '').split(/\W/, 1)[0] === name)?.head;

/** Bun's entry is a list that begins with the version, and Bundler's is `name (version)`. */
function versionOf(entry?: Part): string | undefined {
  if (entry?.head.endsWith('[')) return entry.parts[0]?.head;
  return entry?.head.endsWith(')') ? entry.head : fieldOf(entry, 'version');
}

/** `a@1: {}` becomes `a@1:` when it gains a field. */
const yamlKey = (part: Part): string => /^(.*?):(?: |$)/.exec(part.head)?.[1] ?? part.head;

function byEntries({ read, lists, nameOf, keyOf }: Entries): NonNullable<LockFile['draft']> {
  const plainKey = read === readIndented ? yamlKey : fieldName;
  const names = new WeakMap<Part[], Set<string>>();
  const rules: MergeRules = {
    read,
    isLenient: true,
    isOpen: () => true,
    keyOf(part, path) {
      if (keyOf && lists.test(path)) return keyOf(part);
      return part.head === '{' && path ? bodyOf(part) : plainKey(part);
    },
    // The fields of two versions must not mix. The later version is the more likely to suit both sides.
    choose(sides, path) {
      if (!path || !lists.test(path.replace(/\n.*$/, ''))) return undefined;
      const { base, ours, theirs } = mapSides(sides, versionOf);
      if (!ours || !theirs || ours === theirs) return sides.ours?.head.endsWith('[') ? sides.ours : undefined;
      return ours === base || (theirs !== base && isLater(theirs, ours)) ? sides.theirs : sides.ours;
    },
    // One side may have come to need a package that the other dropped. If not, the package manager drops it again.
    stays(entry, others, path) {
      if (!lists.test(path)) return false;
      if (!names.has(others)) names.set(others, new Set(others.map(nameOf)));
      return !names.get(others)?.has(nameOf(entry));
    },
  };
  return (texts) => mergeOutlines(rules, texts)?.text ?? null;
}

/** The name in `"@scope/name@1.0.0"`. */
const beforeVersion = (text = ''): string => /^["'/]*(@?[^@]*)/.exec(text)?.[1] ?? '';

const npmEntries = byEntries({
  read: readJson,
  lists: /^\n\{\n(packages|dependencies)$/,
  nameOf: (entry) => fieldName(entry).replace(/.*node_modules\//, ''),
});

const NPM: LockFile = {
  draft(texts) {
    const merged = npmEntries(texts);
    return merged && attempt(() => withLostVersions(merged, [texts.ours, texts.theirs]))[1];
  },
  command(_, setup) {
    const peers = setup.join(' ').match(/(?<=\bnpm [^;&|]*) --(legacy-peer-deps|force)\b/)?.[0] ?? '';
    return `npm install --package-lock-only --ignore-scripts --no-audit --no-fund${peers}`;
  },
};

const BUN = (): string => 'bun install --lockfile-only --ignore-scripts';

const tomlName = (entry: Part): string => fieldOf(entry, 'name') ?? entry.head;
const TOML = { read: readToml, lists: /^$/, nameOf: tomlName, keyOf: tomlName };

/** A crate can be there once for each range of compatible versions. */
const crateKey = (entry: Part): string =>
  tomlName(entry) + (/"(0\.)*\d+/.exec(fieldOf(entry, 'version') ?? '')?.[0] ?? '');

const gemName = ({ head }: Part): string => head.replace(/ .*/, '');

function allLines({ ours, theirs }: Sides<string>): string {
  const lines = [...new Set(`${ours}\n${theirs}`.split(/\r?\n/))].filter(Boolean);
  // Go sorts by module, and then by version as numbers.
  const rank = (line: string): string =>
    line.replace(/ \S+/, (version) => version.replace(/\d+/g, (digits) => digits.padStart(14, '0')));
  return `${lines.sort((a, b) => (rank(a) < rank(b) ? -1 : 1)).join('\n')}\n`;
}

const LOCKS: Record<string, LockFile> = {
  'package-lock.json': NPM,
  'npm-shrinkwrap.json': NPM,
  'pnpm-lock.yaml': {
    draft: byEntries({
      read: readIndented,
      lists: /^\n(packages|snapshots) *$/,
      nameOf: ({ head }) => beforeVersion(head),
    }),
    command: () => 'pnpm install --lockfile-only --ignore-scripts --no-frozen-lockfile --no-prefer-frozen-lockfile',
  },
  'yarn.lock': {
    draft: byEntries({ read: readIndented, lists: /^$/, nameOf: ({ head }) => beforeVersion(head) }),
    command(text) {
      if (!/^__metadata:/m.test(text))
        return 'yarn install --ignore-scripts --ignore-engines --non-interactive --force';
      // Yarn 2, whose lock files are of version 4, refuses `--mode`.
      const mode = /^__metadata:\s+version: 4\b/m.test(text) ? '' : ' --mode=update-lockfile';
      return `YARN_ENABLE_IMMUTABLE_INSTALLS=false YARN_ENABLE_SCRIPTS=false yarn install${mode}`;
    },
  },
  'bun.lock': {
    draft: byEntries({
      read: readJson,
      lists: /^\n\{\npackages$/,
      nameOf: ({ parts }) => beforeVersion(parts[0]?.head),
    }),
    command: BUN,
  },
  'bun.lockb': { command: BUN },
  'Cargo.lock': {
    draft: byEntries({ ...TOML, nameOf: crateKey, keyOf: crateKey }),
    command: () => 'cargo update --workspace',
  },
  'uv.lock': { draft: byEntries(TOML), command: () => 'uv lock --refresh' },
  'poetry.lock': {
    draft: byEntries(TOML),
    // Poetry 1 upgrades unless it gets this flag, which Poetry 2 refuses.
    command: () => "poetry lock --no-interaction $(poetry lock --help | grep -o -m1 -e '--no-update')",
  },
  'Gemfile.lock': {
    draft: byEntries({ read: readIndented, lists: /^\nGEM *\nspecs$/, nameOf: gemName, keyOf: gemName }),
    command: () => 'BUNDLE_FROZEN=false BUNDLE_DEPLOYMENT=false bundle lock',
  },
  'go.sum': {
    draft: allLines,
    // The draft is enough to build with. Tidying drops spare lines, but counts only if it agrees with go.mod.
    command: () => 'go mod tidy && git diff --quiet -- go.mod || git checkout-index --force go.mod go.sum',
  },
  'go.work.sum': { draft: allLines },
};

export const lockFileAt = (path: string): LockFile | undefined =>
  Object.entries(LOCKS).find(([name]) => `/${path}`.endsWith(`/${name}`))?.[1];

/** Any row may change these. For the last two Wave knows no command that keeps the locked versions. */
export const LOCK_FILES = [...Object.keys(LOCKS), 'Pipfile.lock', 'composer.lock'];
