// Ignored files that a project needs, as far as its committed files say. The user's own may hold real secrets, so only a
// list that the project keeps for worktrees has them copied. Otherwise a worktree gets the committed example.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { uniqBy } from 'es-toolkit';
import { shellWord } from '../../domain/base/text.js';
import type { Folder } from '../../domain/task/commands/folder.js';
import { joinPath } from '../../domain/task/commands/paths.js';
import { operands, simpleCommands } from '../../domain/task/commands/shell-words.js';
import { asPattern } from '../../domain/trial/causes.js';
import { gitPaths } from '../git/git.js';
import type { CiStep } from './ci-steps.js';
import { isSampleOrVendored } from './folder.js';

interface Copy {
  from: string;
  to: string;
}

const INCLUDE_FILE = '.worktreeinclude';
const EXAMPLE = /[._-](example|sample|template|dist)(?=(\.\w+)?$)/;
const SETTINGS = /(^|\/)(\.env(\.test)?|config\/database\.yml)$/;

async function ignoredOf(root: string, paths: string[]): Promise<string[]> {
  const inside = paths.filter((path) => !/^(\.\.|[/:])/.test(path));
  // Git refuses a path that lies in a submodule or behind a link.
  const options = { input: inside.join('\0'), expect: [1, 128] };
  return inside.length > 0 ? gitPaths(root, ['check-ignore', '-z', '--stdin'], options) : [];
}

/** The ignored files that `.worktreeinclude` matches. It has the syntax of `.gitignore`, so git reads it. */
async function includedFiles(root: string, top: Folder): Promise<string[]> {
  if (!top.isTracked(INCLUDE_FILE)) return [];
  const list = ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${INCLUDE_FILE}`];
  const [files, entries] = await Promise.all([gitPaths(root, list), gitPaths(root, [...list, '--directory'])]);
  const ignored = new Set(
    await ignoredOf(
      root,
      files.filter((file) => !/(^|\/)(node_modules|\.wave)\//.test(file)),
    ),
  );
  const left = (await gitPaths(root, ['ls-files', '-z', '--others'])).filter((file) => !ignored.has(file));
  // A folder stands for its files if all of them are meant.
  const folders = entries.filter((entry) => entry.endsWith('/') && !left.some((file) => file.startsWith(entry)));
  return [...new Set([...ignored].map((file) => folders.find((folder) => file.startsWith(folder)) ?? file))];
}

/** `setup` makes files from their examples, where CI does or the user has one. `remedies` does so for every example. */
export async function proposeLocalFiles(
  root: string,
  top: Folder,
  ci: CiStep[],
): Promise<{ copy: string[]; setup: string[]; remedies: string[] }> {
  const copy = await includedFiles(root, top);
  const ofCi = ci.flatMap(({ command, dir }) => {
    const [program, ...args] = simpleCommands(command)[0] ?? [];
    const [from, to, ...more] = operands(args).map((path) => joinPath(dir, path));
    return program === 'cp' && from && to && more.length === 0 && top.at(to).files.length === 0 ? { from, to } : [];
  });
  const examples = top.files
    .filter((file) => EXAMPLE.test(file) && !isSampleOrVendored(file))
    .map((from) => ({ from, to: from.replace(EXAMPLE, '') }));
  const pairs = uniqBy([...ofCi, ...examples], ({ to }) => to).filter(
    ({ from, to }) => top.has(from) && !copy.includes(to),
  );
  const ignored = await ignoredOf(
    root,
    pairs.map(({ to }) => to),
  );
  const word = (path: string): string => shellWord(path.replace(/^-/, './-'));
  // A file that the user adds to `worktree.copy` later must stay.
  const commandOf = ({ from, to }: Copy): string => `test -e ${word(to)} || cp ${word(from)} ${word(to)}`;
  const usable = pairs.filter(({ to }) => ignored.includes(to));
  const isUsed = (pair: Copy): boolean =>
    ofCi.includes(pair) || (SETTINGS.test(pair.to) && existsSync(join(root, pair.to)));
  return { copy: copy.map(asPattern), setup: usable.filter(isUsed).map(commandOf), remedies: usable.map(commandOf) };
}
