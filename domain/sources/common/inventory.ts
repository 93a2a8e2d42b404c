import { coversPath } from '../../base/files.js';
import type { Glob } from '../../base/glob.js';

/** A repository's paths, searchable by glob without trying each path against each glob. */
export class Inventory {
  private readonly paths: Set<string>;
  private readonly folders = new Set<string>();
  private readonly joined: string;

  constructor(paths: readonly string[]) {
    this.paths = new Set(paths.map((path) => path.normalize('NFC')));
    this.joined = `\0${[...this.paths].join('\0')}\0`;
    for (const path of this.paths) {
      for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
        if (this.folders.has(path.slice(0, end))) break;
        this.folders.add(path.slice(0, end));
      }
    }
  }

  isFile(path: string): boolean {
    return this.paths.has(path);
  }

  isFolder(path: string): boolean {
    return this.folders.has(path);
  }

  /** Up to `limit` of the paths that any of the globs covers. */
  find(globs: readonly Glob[], limit: number): string[] {
    const found = new Set<string>();
    for (const glob of globs) {
      for (const path of this.candidates(glob)) {
        if (found.size >= limit) break;
        if (coversPath([glob], path)) found.add(path);
      }
    }
    return [...found];
  }

  /** Leaps to the next path that can hold every literal part of the glob. */
  private *candidates({ literals, head }: Glob): Generator<string> {
    if (literals.length === 1 && !this.isFolder(head)) return yield* this.isFile(head) ? [head] : [];
    for (let from = 1; from < this.joined.length; ) {
      let furthest = from;
      for (const literal of literals) {
        const hit = this.joined.indexOf(literal, this.joined.lastIndexOf('\0', furthest) + 1);
        if (hit < 0) return;
        furthest = Math.max(furthest, hit);
      }
      const end = this.joined.indexOf('\0', furthest);
      yield this.joined.slice(this.joined.lastIndexOf('\0', furthest) + 1, end);
      from = end + 1;
    }
  }
}
