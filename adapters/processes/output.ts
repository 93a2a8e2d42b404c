import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { printable, tail } from '../../domain/base/text.js';
import { runFile } from './run-folder.js';

/** The last `bytes` of a file, or nothing if there is no such file. */
export async function readEnd(path: string, bytes = Number.POSITIVE_INFINITY): Promise<string> {
  const found = await stat(path).catch(() => null);
  return found?.isFile() ? text(createReadStream(path, { start: Math.max(0, found.size - bytes) })) : '';
}

/** The finished lines of a run's output, or of its last `bytes`. */
export async function outputLines(dir: string, bytes?: number): Promise<string[]> {
  return (await readEnd(runFile(dir, 'output'), bytes)).split('\n').slice(0, -1);
}

/** The end of what a run printed on stdout and stderr, at most `limit` characters long. */
export async function outputTail(dir: string, limit: number): Promise<string> {
  // A character takes up to four bytes, and colour codes take more.
  return tail(printable(await readEnd(runFile(dir, 'output'), limit * 8)).trimEnd(), limit);
}
