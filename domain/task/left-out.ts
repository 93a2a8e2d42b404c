// Of the files that changed while a Worker was at work and that its commit lacks, most are the output of builds and
// tests. These rules pick out those that look written by hand. They name files, and never quote one.

import { groupBy } from 'es-toolkit';
import { clip } from '../base/text.js';
import { baseName } from './commands/paths.js';
import { lockFileAt } from './dependencies/lock-files.js';
import { isManifest } from './dependencies/manifests.js';
import { someFiles } from './evidence.js';
import { isFixture } from './protection/by-name.js';

/** Why a file is not in the commit. */
export type Omission = 'ignored' | 'copied' | 'generated' | 'installed' | 'empty';

export interface OmittedFile {
  path: string;
  why: Omission;
  /** The topmost folder around the file in which nothing is tracked, or else the file itself. */
  within: string;
}

export const LEFT_OUT = 'Left out of the commit:';

const REASONS: Record<Omission, string> = {
  ignored: 'Git ignores that path. If the change needs it, change the ignore rule or use `git add --force`.',
  copied: 'That is a copy from `worktree.copy`, so the checks and your checkout keep the original.',
  generated: 'The set-up made that path, and makes it anew in every checkout.',
  installed: 'That is part of an installed package, so the next install undoes the edit.',
  empty: 'Git keeps no empty folder. If the change needs it, put a file such as .gitkeep there.',
};

const WRITTEN =
  /\.([cm]?[jt]sx?|vue|svelte|astro|s?css|less|html|pyi?|rb|go|rs|java|kts?|scala|gradle|groovy|swift|cs|php|exs?|lua|dart|[ch](pp)?|cc|sh|sql|proto|graphql|prisma|tf|cmake|mk|json|ya?ml|toml|ini|cfg|conf|properties|xml|mdx?|rst)$|(^|\/)(\.env[^/]*|\.npmrc|Makefile|Dockerfile)$/;
const MADE =
  /\.(d\.[cm]?ts|min\.\w+)$|(^|[/._-])(generated|gen|pb|pb2|timestamp)[/._-]|(^|\/)(_version\.py|\.pnp\.|[^/]*(coverage|junit|report|results)[^/]*\.(json|xml|html)$)/;
const CACHE =
  /^(\.(?!github$|pnpm$|bun$|venv$).*|__pycache__|.*\.(egg|dist)-info|te?mp|cache|_build|htmlcov|logs?|cmake-build-.*|CMakeFiles)$/;
/** These names mean output only beside a manifest: `src/coverage/` is source. */
const OUTPUT = /^(dist|target|out|obj|coverage|_site|site|vendor|deps|.*-(reports?|results|static))$/;
const IN_PACKAGE = /(^|\/)(node_modules|site-packages)\/[^./][^/]*\//;
/** Nobody writes more files than this by hand, in one ignored folder. */
const MOST_WRITTEN = 12;

export const holdsPackages = (name: string): boolean => /^(node_modules|\.?venv|site-packages)$/.test(name);

/** Whether a folder may hold a Worker's own work. `siblings` are the names beside it. */
export function mayHoldWork({ path, why }: OmittedFile, siblings: readonly string[]): boolean {
  const name = baseName(path);
  if (CACHE.test(name)) return false;
  const isAtTop = name === path || siblings.some(isManifest);
  const isBuild = name === 'build' && siblings.some((other) => /\.gradle(\.kts)?$|^CMakeLists\.txt$/.test(other));
  return why === 'installed' || !(isBuild || (isAtTop && OUTPUT.test(name)));
}

export function mayBeWritten({ path, why }: OmittedFile): boolean {
  if (lockFileAt(path)) return why === 'generated';
  if (why === 'installed') return IN_PACKAGE.test(path) && WRITTEN.test(path);
  return isFixture(path) || (WRITTEN.test(path) && (why !== 'ignored' || !MADE.test(path)));
}

export const saysItIsGenerated = (start: string): boolean => /generated|do not (edit|modify)/i.test(start);

const stemOf = (path: string): string => baseName(path).replace(/\.[^.]*$/, '');

/** What the Worker, its Reviewer and a person are told. `sources` are the tracked files that are no tests. */
export function describeLeftOut(files: OmittedFile[], sources: string[], changed: string[]): string[] {
  const [names, stems] = [new Set(sources.map(baseName)), new Set(sources.map(stemOf))];
  // A compiler's or a packager's output is named after its source.
  const isOutput = ({ path, within }: OmittedFile): boolean =>
    path !== within && (names.has(baseName(path)) || (/\.([cm]?js|css|html)$/.test(path) && stems.has(stemOf(path))));
  const isPatched = changed.some((path) => path.endsWith('.patch'));
  const candidates = files.filter((file) =>
    file.why === 'installed' ? !isPatched : file.why === 'copied' || file.why === 'empty' || !isOutput(file),
  );
  const written = Object.values(groupBy(candidates, ({ within }) => within)).flatMap((some) =>
    some.length > MOST_WRITTEN ? [] : some,
  );
  return Object.entries(REASONS).flatMap(([why, reason]) => {
    const paths = written.filter((file) => file.why === why).map(({ path }) => clip(path, 200));
    return paths.length ? `${LEFT_OUT} ${someFiles(paths.sort())}. ${reason}` : [];
  });
}
