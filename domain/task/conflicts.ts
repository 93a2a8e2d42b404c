import { uniq } from 'es-toolkit';
import { coversPath, type FileEntry, globsOf, holds, parseEntry } from '../base/files.js';
import { compileGlob, type Glob, globsMeet, isLiteral } from '../base/glob.js';
import type { Config } from '../config/config.js';
import { LOCK_FILES } from './dependencies/lock-files.js';
import type { RowSpec } from './plan-row.js';

/** Two rows whose files can meet. */
export interface Conflict {
  a: string;
  b: string;
  /** For each pair of entries that meet, the narrower entry. */
  files: string[];
}

export function sharedGlobs(config: Config): string[] {
  const own = config.sharedFiles.map((entry) => (typeof entry === 'string' ? entry : entry.path));
  return uniq([...LOCK_FILES.map((name) => `**/${name}`), ...own]);
}

/** A path that stands for every match of a glob: a pattern that accepts it accepts whatever the wildcards become. */
function typicalPath({ names, literals }: Glob): string {
  return literals.join(names.some((name) => typeof name === 'symbol') ? '\u0001/\u0001' : '\u0001\u0001');
}

/** A row's entries without the shared files, which cause no conflict. */
function contested(files: readonly string[], shared: readonly Glob[], isFile: (path: string) => boolean): FileEntry[] {
  return files.map(parseEntry).map((entry) => {
    const globs = entry.globs.filter((glob) => !coversPath(shared, typicalPath(glob)));
    // `src/cart` may be a folder that does not exist yet, and `**/*.ts` can then reach into it.
    const folders = globs
      .filter(isLiteral)
      .flatMap((glob) => glob.literals)
      .filter((path) => !/[^/]\.\w+$/.test(path) && !isFile(path));
    return { ...entry, globs: [...globs, ...folders.map((path) => compileGlob(`${path}/**`))] };
  });
}

/** Whether two symbols are the same, or one lies in the other, as `Cart.total` does in `Cart`. */
function symbolsMeet(x: string, y: string): boolean {
  const [outer, inner] = x.length < y.length ? [x, y] : [y, x];
  return inner.startsWith(outer) && /^([.#:]|$)/.test(inner.slice(outer.length));
}

function entriesMeet(x: FileEntry, y: FileEntry): boolean {
  if (!x.globs.some((a) => y.globs.some((b) => globsMeet(a, b) || holds(a, b) || holds(b, a)))) return false;
  if (x.symbols.length === 0 || y.symbols.length === 0) return true;
  return x.symbols.some((a) => y.symbols.some((b) => symbolsMeet(a, b)));
}

function narrower(x: FileEntry, y: FileEntry): string {
  const fixed = ({ globs }: FileEntry): number => globs[0]?.literals.reduce((sum, run) => sum + run.length, 0) ?? 0;
  return fixed(y) > fixed(x) ? y.path : x.path;
}

/**
 * Every two rows whose files can meet, files that do not exist yet included. `a` comes before `b` in `rows`.
 * `isFile` tells a name such as `Makefile` from a folder; without it, such a name may be either.
 */
export function findConflicts(
  rows: readonly Pick<RowSpec, 'id' | 'files' | 'repo'>[],
  sharedFiles: readonly string[],
  isFile: (path: string) => boolean = () => false,
): Conflict[] {
  const shared = globsOf(sharedFiles);
  const owners = rows.map(({ id, files, repo }) => ({ id, repo, entries: contested(files, shared, isFile) }));
  const conflicts: Conflict[] = [];
  for (const [index, a] of owners.entries()) {
    for (const b of owners.slice(index + 1)) {
      if (a.repo !== b.repo) continue;
      const files: string[] = [];
      for (const x of a.entries) for (const y of b.entries) if (entriesMeet(x, y)) files.push(narrower(x, y));
      if (files.length > 0) conflicts.push({ a: a.id, b: b.id, files: uniq(files) });
    }
  }
  return conflicts;
}

/** Whether some path falls under an entry of each list. */
export function filesMeet(a: readonly string[], b: readonly string[]): boolean {
  const rows = [a, b].map((files) => ({ id: '', files: [...files] }));
  return findConflicts(rows, []).length > 0;
}
