// Finds out which of a commit's files a set-up depends on. The file system notes the first read of a new file, and the
// first listing of a new folder, in its access time. That holds for any program, in the sandbox or not.

import { lstatSync, readFileSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep, setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { foldersOf, type SetUpUse } from '../../../domain/task/set-up-use.js';
import { shortDigest } from '../../system/digest.js';
import { once } from '../../system/files.js';
import { isFileBelow } from '../../system/untrusted-files.js';
import { gitDirOf } from '../place/record.js';
import { statsOf } from './pristine.js';
import { slotFile } from './slots.js';

/** A file system that is mounted with `noatime` or `nodiratime` does not, nor one that keeps whole seconds. */
async function recordsReads(dir: string): Promise<boolean> {
  const folder = slotFile(dir, 'read-test');
  const file = join(folder, 'file');
  await mkdir(folder, { recursive: true });
  await writeFile(file, '-');
  // The file system's clock moves in steps of up to 10 ms.
  await sleep(25);
  await Promise.all([readFile(file), readdir(folder)]);
  const times = await Promise.all([stat(file), stat(folder)]);
  await rm(folder, { recursive: true });
  return times.every(({ atimeMs, mtimeMs }) => atimeMs > mtimeMs && atimeMs % 1000 !== 0);
}

/** Changes when a file is read, linked or written, or a folder is listed. Null if that has happened already. */
function traceOf(path: string): string | null {
  try {
    const stats = lstatSync(path);
    if (stats.isDirectory()) return `${stats.ino} ${stats.atimeMs}`;
    return stats.atimeMs > stats.mtimeMs ? null : `${stats.atimeMs} ${stats.ctimeMs}`;
  } catch {
    return null;
  }
}

/**
 * Runs a set-up in a new checkout of `files`, and returns those of them and of their folders that it has used. That is
 * null if the file system cannot tell.
 */
export async function watchUse<T>(
  dir: string,
  files: string[],
  setUp: () => Promise<T>,
): Promise<{ result: T; used: Pick<SetUpUse, 'read' | 'listed'> | null }> {
  const folders = ['.', ...foldersOf(files)];
  const index = join(gitDirOf({ dir }), 'index');
  const { traces, canTell, indexTime } = await once(slotFile(dir, 'unread.json'), async () => ({
    traces: [files, folders].map((paths) => paths.map((path) => traceOf(join(dir, path)))),
    canTell: await recordsReads(dir),
    indexTime: (await stat(index)).mtimeMs / 1000,
  }));
  // A `git status` in the set-up would read every file that is as new as the index.
  await utimes(index, indexTime, indexTime + 1);
  const result = await setUp();
  const [read = [], listed = []] = [files, folders].map((paths, kind) =>
    paths.filter((path, at) => !traces[kind]?.[at] || traces[kind][at] !== traceOf(join(dir, path))),
  );
  await utimes(index, indexTime, indexTime);
  return { result, used: canTell ? { read, listed } : null };
}

const LARGEST_COMPARED = 200_000_000;

/** The files that have a twin among what the set-up `made`. A clone of a file is no read, and leaves no other trace. */
export async function copiedAmong(dir: string, files: string[], made: string[]): Promise<string[]> {
  const sizeOf = (path: string): number => {
    const stats = statsOf(join(dir, path));
    return stats?.isFile() && stats.size < LARGEST_COMPARED ? stats.size : -1;
  };
  // All empty files are alike, so those are told by their name and their folder's.
  const contentOf = (path: string, size: number): string =>
    size ? shortDigest(readFileSync(join(dir, path), 'latin1'), 32) : path.split('/').slice(-2).join('/');
  const own = new Set(files);
  const sized = files.map((path) => [path, sizeOf(path)] as const);
  const sizes = new Set(sized.map(([, size]) => size));
  const twins = new Map<number, Set<string>>();
  for (const [index, path] of made.entries()) {
    if (index % 500 === 0) await yieldToEventLoop();
    const size = own.has(path) ? -1 : sizeOf(path);
    if (size >= 0 && sizes.has(size)) twins.set(size, (twins.get(size) ?? new Set()).add(contentOf(path, size)));
  }
  return sized.filter(([path, size]) => twins.get(size)?.has(contentOf(path, size))).map(([path]) => path);
}

/** Longer files are data, such as lock files. */
const LARGEST_SCRIPT = 100_000;

/** The paths that the files in `read` name, from their own folder or from the top, and that are not among `files`. */
export function soughtBy(dir: string, files: string[], read: string[]): string[] {
  const there = new Set([...files, ...foldersOf(files), '.']);
  const named = read.flatMap((path) => {
    const file = join(dir, path);
    if (!isFileBelow(dir, file) || lstatSync(file).size > LARGEST_SCRIPT) return [];
    const words = readFileSync(file, 'utf8').match(/[\w@./-]+/g) ?? [];
    return words.filter((word) => /[./]\w/.test(word)).flatMap((word) => [join('.', word), join(dirname(path), word)]);
  });
  return [...new Set(named)].filter((path) => !there.has(path));
}
