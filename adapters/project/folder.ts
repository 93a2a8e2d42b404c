import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { gitPaths } from '../git/git.js';

/** A folder of a checkout, without its ignored files: a row's checkout would not have those. */
export interface Folder {
  /** From the top of the checkout, which is ".". */
  path: string;
  /** Every file at or below it. */
  files: string[];
  has(name: string): boolean;
  isTracked(name: string): boolean;
  /** Empty when there is no such file. */
  read(name: string): string;
  /** JSON, TOML or YAML, by the name's ending. Undefined when the file is missing or broken. */
  data(name: string): unknown;
  at(dir: string): Folder;
  /** Files of the whole checkout that `data` could not read, each with the cause. */
  broken: Map<string, string>;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

// Other tools' files come in many shapes. What has another shape than expected counts as absent.
export const dig = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => (isRecord(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);
export const entriesOf = (value: unknown): [string, unknown][] => (isRecord(value) ? Object.entries(value) : []);
export const keysOf = (value: unknown): string[] => entriesOf(value).map(([key]) => key);
export const textsOf = (value: unknown): string[] =>
  [value].flat(9).filter((item): item is string => typeof item === 'string');

function parse(name: string, text: string): unknown {
  if (name.endsWith('.toml')) return parseToml(text, { integersAsBigInt: 'asNeeded' });
  if (!name.endsWith('.json')) return parseYaml(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
  const errors: Parameters<typeof parseJson>[1] = [];
  const value = parseJson(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new Error(`it is not JSON, at line ${text.slice(0, errors[0].offset).split('\n').length}`);
  return value;
}

function readText(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, '\n');
  } catch {
    return '';
  }
}

export async function openFolder(root: string): Promise<Folder> {
  const lines = await gitPaths(root, ['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard']);
  const tracked = new Map(lines.map((line) => [line.slice(2), !line.startsWith('?')]));
  const [parsed, broken] = [new Map<string, unknown>(), new Map<string, string>()];

  function folderAt(path: string): Folder {
    const full = (name: string): string => posix.join(path, name);
    const read = (name: string): string => (tracked.has(full(name)) ? readText(join(root, full(name))) : '');
    let files: string[] | undefined;
    return {
      path,
      broken,
      get files() {
        const prefix = path === '.' ? '' : `${path}/`;
        files ??= [...tracked.keys()].flatMap((file) => (file.startsWith(prefix) ? file.slice(prefix.length) : []));
        return files;
      },
      has: (name) => tracked.has(full(name)),
      isTracked: (name) => tracked.get(full(name)) === true,
      read,
      data(name) {
        try {
          if (!parsed.has(full(name))) parsed.set(full(name), parse(name, read(name)));
        } catch (error) {
          broken.set(full(name), (error as Error).message.split('\n')[0] ?? '');
        }
        return parsed.get(full(name));
      },
      at: (dir) => folderAt(full(dir).replace(/\/$/, '')),
    };
  }
  return folderAt('.');
}

/** A lock file that was left out of the commits which hold its manifest will not be in a row's checkout. */
export const isLockedBy = (folder: Folder, lock: string, manifest: string): boolean =>
  folder.isTracked(lock) || (folder.has(lock) && !folder.isTracked(manifest));

/** Samples, fixtures and other people's code: their manifests say nothing of how the project is built. */
export const isAside = (path: string): boolean =>
  /(^|\/)(\.[^/]+|docs?|examples?|samples?|tests?|testdata|_*fixtures?_*|templates?|bench\w*|fuzz|vendor|third.party|node_modules)\//i.test(
    path,
  );
