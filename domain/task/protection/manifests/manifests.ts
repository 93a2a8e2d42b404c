// Files that list a project's dependencies or tasks, and also hold settings of its checks. Only the settings are
// protected.

import { dig } from '../../commands/folder.js';
import { baseName } from '../../commands/paths.js';
import { buildScript, cargoToml, cmake, goMod, goWork, gradle, msbuild, pom, sbt } from './compiled.js';
import { denoJson, packageJson, pnpmWorkspace } from './javascript.js';
import { makefile } from './makefile.js';
import { conftest, ini, pyproject, setupPy, taskToml } from './python.js';
import {
  type ChangedPart,
  type CheckSettings,
  dataOf,
  linesOf,
  linesWithout,
  type ManifestFile,
  type ManifestReader,
} from './settings.js';

export { toolSettingsIn } from './javascript.js';

const composerJson: ManifestReader = (manifest) => ({ fixed: linesOf(dig(dataOf(manifest), 'scripts'), 'scripts') });
const mixExs: ManifestReader = ({ text }) => ({
  fixed: linesWithout(
    text,
    /^[ \t]*#.*|\{:\w+, *("[~>=<\d][^"]*"|(git|github|path|in_umbrella):)[^{}]*\},?|(@version|version:) "[^"]*"/gm,
  ),
});

const READERS: [name: RegExp, reader: ManifestReader][] = [
  [/^package\.json$/i, packageJson],
  [/^pnpm-workspace\.yaml$/i, pnpmWorkspace],
  [/^deno\.jsonc?$/i, denoJson],
  [/^pyproject\.toml$/i, pyproject],
  [/^(tox|hatch)\.toml$/i, taskToml],
  [/^(setup\.cfg|tox\.ini)$/i, ini],
  [/^setup\.py$/i, setupPy],
  [/^conftest\.py$/i, conftest],
  [/^Cargo\.toml$/i, cargoToml],
  [/^build\.rs$/i, buildScript],
  [/^go\.mod$/i, goMod],
  [/^go\.work$/i, goWork],
  [/^pom\.xml$/i, pom],
  [/\.gradle(\.kts)?$|^gradle\.properties$/i, gradle],
  [/\.sbt$/i, sbt],
  [/\.(cs|fs|vb)proj$|^Directory\.Build\.(props|targets)$/i, msbuild],
  [/^CMakeLists\.txt$/i, cmake],
  [/^composer\.json$/i, composerJson],
  [/^mix\.exs$/i, mixExs],
];

const readerOf = (path: string): ManifestReader | undefined => READERS.find(([name]) => name.test(baseName(path)))?.[1];

export const isManifest = (path: string): boolean => readerOf(path) !== undefined;

/** All of a broken manifest is protected, since its tool may still find settings in it. */
function settingsOf(reader: ManifestReader, manifest: ManifestFile): CheckSettings {
  try {
    return reader(manifest);
  } catch {
    return { fixed: linesWithout(manifest.text) };
  }
}

/** The items of one list that the other has less often. */
function surplus(items: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const item of others) counts.set(item, (counts.get(item) ?? 0) + 1);
  return items.filter((item) => (counts.set(item, (counts.get(item) ?? 0) - 1).get(item) ?? 0) < 0);
}

export function changedSettings(before: ManifestFile, after: ManifestFile, holdsRecipes: boolean): ChangedPart | null {
  const reader = holdsRecipes ? makefile : readerOf(before.path);
  if (!reader) return null;
  const [old, now] = [settingsOf(reader, before), settingsOf(reader, after)];
  const lines = [
    ...[...surplus(old.fixed, now.fixed), ...surplus(old.growing ?? [], now.growing ?? [])].map((line) => `-${line}`),
    ...surplus(now.fixed, old.fixed).map((line) => `+${line}`),
  ];
  // A line means something else under another heading or rule.
  const moved = lines.length > 0 ? [] : now.fixed.filter((line, index) => line !== old.fixed[index]);
  return { lines: [...lines, ...moved.map((line) => `moved: ${line}`)], content: [...lines, ...now.fixed] };
}
