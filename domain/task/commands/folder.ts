import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { messageOf } from '../../base/errors.js';
import { compileGlob, globsMeet, literalGlob } from '../../base/glob.js';
import { tooDeep } from '../../base/nesting.js';
import { withUnixLineEnds } from '../../base/text.js';
import { jsonLineTooDeep } from '../../config/json-file.js';
import { isPlain, joinPath } from './paths.js';

/** A folder of a checkout, without its ignored files: a row's checkout would not have those. */
export interface Folder {
  /** The folder's path from the top of the checkout, which is ".". */
  path: string;
  /** Every file in the folder or below it. */
  files: string[];
  has(name: string): boolean;
  isTracked(name: string): boolean;
  /** A file's text. Empty when there is no such file. */
  read(name: string): string;
  /** A file parsed as JSON, TOML or YAML, by its name's ending. Undefined when the file is missing or broken. */
  data(name: string): unknown;
  at(dir: string): Folder;
  /** Files of the whole checkout that `data` could not read, each with the cause. */
  broken: Map<string, string>;
}

// Not `isPlainObject`: a "__proto__" key gives the JSON parser's object a prototype, and must not hide the other keys.
const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

// Other tools' files come in many shapes. What has another shape than expected counts as absent.
export const dig = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => (isRecord(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);
export const entriesOf = (value: unknown): [string, unknown][] => (isRecord(value) ? Object.entries(value) : []);
export const keysOf = (value: unknown): string[] => entriesOf(value).map(([key]) => key);
export const textsOf = (value: unknown): string[] =>
  [value].flat(9).filter((item): item is string => typeof item === 'string');

/** The files that fit a glob, which has no braces. */
export function filesLike(folder: Folder, pattern: string): string[] {
  const glob = compileGlob(pattern);
  return folder.files.filter((file) => globsMeet(glob, literalGlob(file)));
}

function parseShallowYaml(text: string): unknown {
  try {
    return parseYaml(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
  } catch (error) {
    throw /call stack/.test(messageOf(error)) ? new Error(tooDeep('its lists or tables')) : error;
  }
}

/** Parses JSON, TOML or YAML, by the name's ending. Throws if the text is broken. */
export function parseData(name: string, text: string): unknown {
  if (name.endsWith('.toml')) return parseToml(text, { integersAsBigInt: 'asNeeded' });
  if (!/\.jsonc?$/.test(name)) return parseShallowYaml(text);
  if (jsonLineTooDeep(text)) throw new Error(tooDeep('its lists or objects'));
  const errors: Parameters<typeof parseJson>[1] = [];
  const value = parseJson(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new Error(`it is not JSON, at line ${text.slice(0, errors[0].offset).split('\n').length}`);
  return value;
}

/** The top of a checkout or commit. `tracked` has every file, and says whether git tracks it. */
export function topFolder(tracked: ReadonlyMap<string, boolean>, textOf: (path: string) => string): Folder {
  const [parsed, broken] = [new Map<string, { text: string; value: unknown }>(), new Map<string, string>()];
  const folders = new Map<string, Folder>();

  function folderAt(path: string): Folder {
    const full = (name: string): string => (path === '.' && isPlain(name) ? name : joinPath(path, name));
    const read = (name: string): string =>
      tracked.has(full(name)) ? withUnixLineEnds(textOf(full(name)).replace(/^\ufeff/, '')) : '';
    let files: string[] | undefined;
    const folder: Folder = folders.get(path) ?? {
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
        const [file, text] = [full(name), read(name)];
        try {
          if (parsed.get(file)?.text !== text) parsed.set(file, { text, value: parseData(name, text) });
          return parsed.get(file)?.value;
        } catch (error) {
          broken.set(file, (error as Error).message.split('\n')[0] ?? '');
          return undefined;
        }
      },
      at: (dir) => folderAt(full(dir)),
    };
    folders.set(path, folder);
    return folder;
  }
  return folderAt('.');
}
