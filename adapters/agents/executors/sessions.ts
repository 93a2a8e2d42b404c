// Reads the files in which a CLI keeps its conversations. They hold usage that the CLI's output leaves out.

import { closeSync, constants, type Dirent, lstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { isFileBelow, readPlainFile } from '../../system/untrusted-files.js';
import { parseEvents, type SessionSearch } from './executor.js';

const HEAD_BYTES = 2048;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The paths of a folder's folders, in the order of their names. A link is neither a folder nor a file. */
export const foldersIn = (folder: string): string[] =>
  entriesOf(folder)
    .flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []))
    .sort();

export const logsIn = (folder: string): string[] =>
  entriesOf(folder).flatMap((entry) =>
    entry.isFile() && entry.name.endsWith('.jsonl') ? join(folder, entry.name) : [],
  );

/** The files that are safe to read, and that were written since the search's span began. */
export const recentAmong = (files: string[], { boundary, from }: SessionSearch): string[] =>
  files.filter(
    (file) => (lstatSync(file, { throwIfNoEntry: false })?.mtimeMs ?? -1) >= from && isFileBelow(boundary, file),
  );

export function headOf(file: string): string {
  const open = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return head.toString('utf8', 0, readSync(open, head));
  } finally {
    closeSync(open);
  }
}

/** A file's records within the search's span. Only the lines that match are parsed, since a file can be large. */
export function recordsIn<Entry extends { timestamp?: string }>(
  file: string,
  wanted: RegExp,
  { from, to }: SessionSearch,
): Entry[] {
  const lines = readPlainFile(file).split('\n');
  return parseEvents<Entry>(lines.filter((line) => wanted.test(line))).filter(({ timestamp = '' }) => {
    const at = Date.parse(timestamp);
    return at >= from && at <= to;
  });
}
