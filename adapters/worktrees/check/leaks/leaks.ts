import { readdir, readlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { oneLine } from '../../../../domain/base/text.js';
import type { ProgramCall } from '../../../../domain/task/commands/calls.js';
import { callsOf } from '../../../../domain/task/commands/calls.js';
import { simpleCommands } from '../../../../domain/task/commands/shell-words.js';
import { gitPaths } from '../../../git/git.js';
import { MODE } from '../../../git/trees.js';
import { openFolder } from '../../../project/folder.js';
import { redact } from '../../../system/secrets/secrets.js';
import { pathDependencies } from './path-dependencies.js';
import { isEditableRecord, pythonLeakFinder, recordLeadsToUser } from './python-imports.js';
import { leadsToSources, realPath } from './user-checkout.js';

// A leak is a way for a check to see the user's working tree, such as an absolute path, a link or an editable install.
// The check then passes whatever the row has changed.

const MOST_SHOWN = 5;

const linkFault = (link: string, target: string, remedy: string): string =>
  `${link} is a link to ${target}, in your checkout, so checks would see your files in place of the row's. ${remedy}`;

async function committedLinks(root: string): Promise<string[]> {
  const entries = (await gitPaths(root, ['ls-files', '--stage', '-z'])).filter((entry) => entry.startsWith(MODE.link));
  const faults: string[] = [];
  for (const link of entries.map((entry) => entry.slice(entry.indexOf('\t') + 1))) {
    const target = await readlink(join(root, link)).catch(() => '');
    if (target.startsWith('/') && (await leadsToSources(root, target)))
      faults.push(linkFault(link, target, 'Commit a relative link.'));
  }
  return faults;
}

/** The leaks that show in the commands and the project's files, each with its remedy. No command is run. */
export async function foreseeLeaks(
  root: string,
  setup: readonly string[],
  checks: readonly string[],
): Promise<string[]> {
  if (setup.length + checks.length === 0) return [];
  const top = await openFolder(root);
  const commands = [...new Set([...setup, ...checks])].map((command) => ({ command, calls: callsOf(top, command) }));
  const findPythonLeak = pythonLeakFinder(root, setup.length > 0);
  const faults: string[] = [];
  for (const { command, calls } of commands) {
    const path = await namedPath(root, command, calls);
    const fault = path
      ? `names ${path}, in your checkout, so it would see your files in place of the row's. Write the path relative to the repository's top, and list ignored files that it needs in worktree.copy.`
      : await findPythonLeak(calls);
    if (fault)
      faults.push(
        `The ${setup.includes(command) ? 'set-up command' : 'check'} \`${oneLine(redact(command))}\` ${fault}`,
      );
  }
  const calls = commands.flatMap((each) => each.calls);
  return [...faults, ...pathDependencies(root, top, calls), ...(await committedLinks(root))];
}

/** The leaks in a checkout that has been set up. */
export async function findLeaks(root: string, checkout: string): Promise<string[]> {
  const faults: string[] = [];
  const remedy = 'Have worktree.setup install or copy it there, with no `npm link`, `ln -s` or shared environment.';
  const folders = [checkout];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const path = join(folder, entry.name);
      if (faults.length === MOST_SHOWN) return faults;
      if (entry.name === '.git') continue;
      if (entry.isDirectory()) folders.push(path);
      else if (entry.isSymbolicLink()) {
        const target = resolve(dirname(path), await readlink(path));
        if (await leadsToSources(root, target))
          faults.push(`After the set-up, ${linkFault(relative(checkout, path), realPath(target), remedy)}`);
      } else if (folder.endsWith('-packages') && isEditableRecord(entry.name) && (await recordLeadsToUser(root, path)))
        faults.push(
          `After the set-up, ${relative(checkout, path)} makes Python import your checkout in place of the row's. Have worktree.setup make the environment anew, and copy none.`,
        );
    }
  }
  return faults;
}

function absolutePaths(word: string, root: string): string[] {
  const text = word.replace(/(?<=^|[\s=:])(~|\$HOME|\$\{HOME\})(?=\/)/g, homedir()).replaceAll('file://', ' ');
  // A space ends a path, but the checkout's own path may hold spaces, so it is swapped for a mark meanwhile.
  const paths = text.replaceAll(root, '/\0').match(/(?<=^|[\s=:,'"(<>]|^-[A-Za-z])\/[^\s:,'")]*/g) ?? [];
  return paths.map((path) => path.replace(/^\/\0/, () => root)).filter((path) => !path.includes('\0'));
}

/** The first absolute path into the user's checkout that a command, or a script that it runs, is given. */
async function namedPath(root: string, command: string, calls: readonly ProgramCall[]): Promise<string | undefined> {
  const commands = [...simpleCommands(command), ...calls.map(({ path, args }) => [path, ...args])];
  // Paths that are given to a container are the container's own.
  const words = commands.filter(([program = '']) => !/^(docker|podman)/.test(program)).flat();
  const inputs = [...command.matchAll(/<\s*(\/\S+)/g)].map(([, path = '']) => path);
  for (const path of new Set([...words, ...inputs].flatMap((word) => absolutePaths(word, root))))
    if (await leadsToSources(root, path)) return path;
  return undefined;
}
