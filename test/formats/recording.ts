// Where recordings lie, and how they are packed.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { parse, stringify } from 'yaml';
import type { StoredHistory } from '../../worker/run/replay.js';

/** The text of each file, by its path. */
export type Files = Record<string, string>;

/** Format 1 lies at the top, and each later one in a folder of its own. A released one is never recorded again. */
const pathOf = (format: number, file = '') =>
  fileURLToPath(new URL(`../replay/fixtures/${format === 1 ? '' : `format-${format}/`}${file}`, import.meta.url));

const [HISTORIES, FILES, FOLD] = ['.json.gz', '.files.gz', '.yaml'];

function save(path: string, content: string | Buffer) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

const pack = (value: unknown) => gzipSync(JSON.stringify(value), { level: 9 });
const unpack = (path: string) => JSON.parse(gunzipSync(readFileSync(path)).toString());

const namesOf = (format: number, suffix: string) =>
  (existsSync(pathOf(format)) ? readdirSync(pathOf(format)) : []).flatMap((file) =>
    file.endsWith(suffix) ? file.slice(0, -suffix.length) : [],
  );

export const recordedNames = (format: number) => namesOf(format, HISTORIES);
export const loadRecording = (format: number, name: string): StoredHistory[] =>
  unpack(pathOf(format, name + HISTORIES));
export const saveRecording = (format: number, name: string, histories: StoredHistory[]) =>
  save(pathOf(format, name + HISTORIES), pack(histories));

/** The recordings that come with the archives and traces of their repository. */
export const namesWithFiles = (format: number) => namesOf(format, FILES);
export const saveFiles = (format: number, name: string, files: Files) =>
  save(pathOf(format, name + FILES), pack(files));

export function unpackFiles(format: number, name: string, root: string) {
  for (const [path, text] of Object.entries<string>(unpack(pathOf(format, name + FILES)))) save(join(root, path), text);
}

export const hasFold = (format: number, name: string) => existsSync(pathOf(format, name + FOLD));
export const loadFold = (format: number, name: string) => parse(readFileSync(pathOf(format, name + FOLD), 'utf8'));
export const saveFold = (format: number, name: string, fold: object) =>
  save(pathOf(format, name + FOLD), stringify(fold, { lineWidth: 0, aliasDuplicateObjects: false }));
