// Finds lines of code in a commit by their text, wherever they have moved and however they are indented.

import { resolve } from 'node:path';
import { maxBy } from 'es-toolkit';
import { oneLine } from '../../domain/base/text.js';
import { pathWithin } from '../system/untrusted-files.js';
import { gitPaths, LITERAL, runGit } from './git.js';

/** A shorter line, such as a closing brace, is in too many files to search for. */
const LEAST_SEARCHED = 12;
const MOST_FILES = 200;

/** The lines of each file that are not blank, with their numbers. */
export type FileLines = Map<string, { number: number; text: string }[]>;

export async function readLines(root: string, commit: string, files: readonly string[]): Promise<FileLines> {
  const lines: FileLines = new Map();
  const paths = files.filter((file) => pathWithin(root, resolve(root, file)));
  if (!paths.length) return lines;
  const args = ['grep', '--no-color', '--no-column', '-I', '-z', '-n', '-G', '-e', '.', commit, '--', ...paths];
  const { stdout } = await runGit(root, args, { ...LITERAL, expect: [1] });
  for (const [, path = '', number, code = ''] of stdout.matchAll(/[\da-f]+:([^\0]+)\0(\d+)\0([^\n]*)\n/g)) {
    if (!lines.has(path)) lines.set(path, []);
    if (code.trim()) lines.get(path)?.push({ number: Number(number), text: oneLine(code) });
  }
  return lines;
}

/** The lines of the files that may hold one of these pieces of code. */
export async function searchLines(root: string, commit: string, pieces: readonly string[][]): Promise<FileLines> {
  const longest = pieces.map((code) => maxBy(code, ({ length }) => length) ?? '');
  // A piece has single spaces, where its file may have any.
  const patterns = longest
    .filter(({ length }) => length >= LEAST_SEARCHED)
    .map((line) => line.replace(/[\\.*[^$]/g, '\\$&').replaceAll(' ', '[[:space:]]*'));
  if (!patterns.length) return new Map();
  const args = ['grep', '--no-color', '-I', '-z', '-l', '-G', '-f', '-', commit, '--'];
  const found = await gitPaths(root, args, { input: `${patterns.join('\n')}\n`, expect: [1] });
  return readLines(
    root,
    commit,
    found.slice(0, MOST_FILES).map((name) => name.slice(commit.length + 1)),
  );
}

/** Every place at which these lines follow each other. */
export function placesOf(lines: FileLines, code: readonly string[], only?: string): { file: string; line: number }[] {
  return (only === undefined ? [...lines.keys()] : [only]).flatMap((file) => {
    const own = lines.get(file) ?? [];
    const starts = own.filter((_, at) => code.every((text, offset) => own[at + offset]?.text === text));
    return starts.map(({ number }) => ({ file, line: number }));
  });
}
