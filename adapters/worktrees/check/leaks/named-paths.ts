import { homedir } from 'node:os';
import type { Call } from '../../../../domain/task/commands/calls.js';
import { simpleCommands } from '../../../../domain/task/commands/words.js';
import { leadsToSources } from './user-checkout.js';

function absolutePaths(word: string, root: string): string[] {
  const text = word.replace(/(?<=^|[\s=:])(~|\$HOME|\$\{HOME\})(?=\/)/g, homedir()).replaceAll('file://', ' ');
  // The checkout's own path may hold spaces, which end any other.
  const paths = text.replaceAll(root, '/\0').match(/(?<=^|[\s=:,'"(<>]|^-[A-Za-z])\/[^\s:,'")]*/g) ?? [];
  return paths.map((path) => path.replace(/^\/\0/, () => root)).filter((path) => !path.includes('\0'));
}

/** The first absolute path into the user's checkout that a command, or a script that it runs, is given. */
export async function namedPath(root: string, command: string, calls: readonly Call[]): Promise<string | undefined> {
  const commands = [...simpleCommands(command), ...calls.map(({ path, args }) => [path, ...args])];
  // A container's paths are its own.
  const words = commands.filter(([program = '']) => !/^(docker|podman)/.test(program)).flat();
  const inputs = [...command.matchAll(/<\s*(\/\S+)/g)].map(([, path = '']) => path);
  for (const path of new Set([...words, ...inputs].flatMap((word) => absolutePaths(word, root))))
    if (await leadsToSources(root, path)) return path;
  return undefined;
}
