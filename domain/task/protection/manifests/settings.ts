import { entriesOf, type Folder, parseData } from '../../commands/folder.js';

/** The part of a manifest that decides what a check does, as lines to compare. */
export interface CheckSettings {
  fixed: string[];
  /** Lines that a row may add to, as it does with a test or a package, but may not remove. */
  growing?: string[];
}

/** A change to the protected part of a file. */
export interface ChangedPart {
  /** The change, as the lines of a diff. */
  lines: string[];
  /** What an approval is for: those lines, and the part that they result in. */
  content: string[];
}

/** One version of a manifest. */
export interface ManifestFile {
  path: string;
  text: string;
  /** The manifest's folder before the row's change, and in this version. */
  before: Folder;
  folder: Folder;
  top: Folder;
  /** The names of the package scripts and targets that are run, and of the programs that those start. */
  scripts: ReadonlySet<string>;
  targets: ReadonlySet<string>;
  programs: ReadonlySet<string>;
}

export type ManifestReader = (manifest: ManifestFile) => CheckSettings;

export const dataOf = ({ path, text }: ManifestFile): unknown => parseData(path, text);

/** A line for each value, after its dotted key. `free` matches the keys that a row may change. */
export function linesOf(value: unknown, key: string, free = /^$/): string[] {
  if (value === undefined || (key && free.test(key))) return [];
  const entries = entriesOf(value).sort(([a], [b]) => (a < b ? -1 : 1));
  if (entries.length > 0 || !key)
    return entries.flatMap(([name, inner]) => linesOf(inner, key ? `${key}.${name}` : name, free));
  const text = JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? String(item) : item));
  return [`${key}: ${typeof value === 'string' ? value : text}`];
}

/** The lines of a text, less the empty ones and whatever `free` matches. */
export const linesWithout = (text: string, ...free: RegExp[]): string[] =>
  free
    .reduce((rest, pattern) => rest.replace(pattern, ''), text)
    .split('\n')
    .flatMap((line) => (line.trim() ? line.trimEnd() : []));
