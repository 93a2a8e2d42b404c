import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CliDescriptor } from '../../domain/config/descriptors/descriptor.js';
import { cliHome } from '../system/home.js';
import { isFileBelow } from '../system/untrusted-files.js';

/**
 * Lets a person continue a conversation that an agent had in the sandbox, and returns the variables that their command
 * needs. They use their own settings and login, since the agent could have edited those in its home.
 */
export function handOverConversation(cli: CliDescriptor, home: string, id: string): Record<string, string> {
  const { conversations } = cli.sandbox;
  if ('database' in conversations) return { [conversations.variable]: join(home, conversations.database) };
  const own = cliHome(cli, process.env);
  const folder = join(home, conversations.folder);
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  for (const name of names.filter((path) => path.endsWith(`${id}.jsonl`) && isFileBelow(home, join(folder, path)))) {
    const copy = join(own, conversations.folder, name);
    mkdirSync(dirname(copy), { recursive: true });
    cpSync(join(folder, name), copy, { force: false });
  }
  return {};
}
