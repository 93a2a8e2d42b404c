import { readdir, stat } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { InputError } from '../../domain/base/errors.js';
import { blocks } from '../../domain/base/markdown.js';
import { byteLength, naturalOrder } from '../../domain/base/text.js';
import { tidy } from '../../domain/sources/markdown/document.js';
import { loadSecrets, redactKnown } from '../system/secrets/secrets.js';
import { readTextFile } from '../system/text-file.js';
import { faultsOf } from './source.js';

/** All the material goes into one brief. */
const MOST_BYTES = 400_000;
const MOST_FILES = 200;

export interface Material {
  /** What the planner is asked to plan. */
  goal: string;
  /** The files of a folder that were left out, each with the cause. */
  unread: string[];
}

/** Hidden files may hold secrets, and links may lead anywhere. */
async function* filesUnder(folder: string): AsyncGenerator<string> {
  const entries = await readdir(folder, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => naturalOrder(a.name, b.name))) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (entry.isDirectory()) yield* filesUnder(join(folder, entry.name));
    if (entry.isFile()) yield join(folder, entry.name);
  }
}

/** A file or folder in any form, for the planner. The planner works on a commit, which need not hold the files, so they are quoted. */
export async function readMaterial(root: string, path: string): Promise<Material> {
  await loadSecrets();
  const isFolder = (await stat(path).catch(() => null))?.isDirectory();
  const [texts, unread]: [string[], string[]] = [[], []];
  let [files, bytes] = [0, 0];
  for await (const file of isFolder ? filesUnder(path) : [path]) {
    const text = await readTextFile('.', file).then(tidy, (error: unknown) => {
      if (!isFolder || !(error instanceof InputError)) throw error;
      unread.push(`${file} was left out: ${error.problems[0]?.cause}`);
      return '';
    });
    bytes += byteLength(text);
    if (++files > MOST_FILES || bytes > MOST_BYTES)
      throw faultsOf(
        path,
        `the planner reads at most ${MOST_FILES} files and ${MOST_BYTES / 1000} KB. Name a part of it.`,
      );
    if (text) texts.push(`===== ${relative(root, resolve(file))} =====\n${redactKnown(text)}`);
  }
  if (texts.length === 0) throw faultsOf(path, 'there is no text in it.');
  return { goal: blocks('Do the work that this describes, leaving out what is done already.', ...texts), unread };
}
