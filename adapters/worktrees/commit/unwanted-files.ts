import { dirname, isAbsolute, join } from 'node:path';
import { clip } from '../../../domain/base/text.js';
import type { ApprovalItem } from '../../../domain/task/evidence.js';
import { git, gitPaths } from '../../git/git.js';
import { MODE } from '../../git/trees.js';

// Finds what a commit must not hold unless a person wants it: huge files, and links or submodules that lead outside.

/** GitHub warns of a larger file, and refuses one of twice the size. */
const LARGEST_MB = 50;

/** One changed file, as the newer commit has it. A deleted file has `MODE.deleted`. */
export interface ChangedEntry {
  path: string;
  mode: string;
  id: string;
  /** The file's object before the change, or zeros if the file is new. */
  was: string;
}

export async function changedEntries(root: string, from: string, to: string): Promise<ChangedEntry[]> {
  const flags = ['-r', '-z', '--no-renames', '--ignore-submodules=none'];
  const fields = await gitPaths(root, ['diff-tree', ...flags, from, to, '--']);
  return fields.flatMap((field, index) => {
    const [, mode = '', was = '', id = ''] = field.split(' ');
    return index % 2 ? [] : { path: fields[index + 1] ?? '', mode, id, was };
  });
}

async function largeBlobs(root: string, anchor: string, head: string): Promise<string[]> {
  const flags = ['--objects', '--quiet', `--filter=blob:limit=${LARGEST_MB}m`, '--filter-print-omitted'];
  return (await git(root, ['rev-list', ...flags, head, `^${anchor}`, '--'])).match(/(?<=^~)\w+/gm) ?? [];
}

/** Whether a large file is in the history between the two, and no longer among the files. */
export async function hidesLargeFile(root: string, anchor: string, head: string): Promise<boolean> {
  const large = await largeBlobs(root, anchor, head);
  const present = large.length ? await changedEntries(root, anchor, head) : [];
  return large.some((blob) => !present.some(({ id }) => id === blob));
}

async function faultOf(
  root: string,
  anchor: string,
  { path, mode, id }: ChangedEntry,
  large: string[],
): Promise<string | false> {
  if (large.includes(id)) {
    const megabytes = Math.round(Number(await git(root, ['cat-file', '-s', id])) / 2 ** 20);
    return `${path} has ${megabytes} MB, and would be in every clone for ever. Remove it, or put it in Git LFS.`;
  }
  if (mode === MODE.link) {
    const target = await git(root, ['cat-file', 'blob', id]);
    const leaves = isAbsolute(target) || /^\.\.(\/|$)/.test(join(dirname(path), target));
    return (
      leaves && `${path} links to ${clip(target, 200)}, which is outside the repository. Link to one of its own files.`
    );
  }
  if (path !== '.gitmodules' || mode === MODE.deleted) return false;
  const localUrls = (blob: string): Promise<string[]> =>
    gitPaths(root, ['config', '-z', '--blob', blob, '--get-regexp', '\\.url$', '^(/|~|file:)'], { expect: [1, 128] });
  const before = await localUrls(`${anchor}:.gitmodules`);
  const isNew = (await localUrls(id)).some((url) => !before.includes(url));
  return isNew && '.gitmodules names a folder of this machine. Give the address that others can clone.';
}

/** Each key names a file's content, so an approval covers that alone. A path that the row owns by name is allowed. */
export async function findUnwantedFiles(
  root: string,
  anchor: string,
  head: string,
  entries: ChangedEntry[],
  owned: string[],
  admitted: string[],
): Promise<ApprovalItem[]> {
  const unnamed = entries.filter(({ path }) => !owned.includes(path));
  const large = unnamed.length ? await largeBlobs(root, anchor, head) : [];
  const unwanted: ApprovalItem[] = [];
  for (const entry of unnamed) {
    const key = `${entry.id} ${entry.path}`;
    // Approved files do not count towards the limit, or those beyond the first ten would never be asked about.
    const text = unwanted.length < 10 && !admitted.includes(key) && (await faultOf(root, anchor, entry, large));
    if (text) unwanted.push({ key, text });
  }
  return unwanted;
}
