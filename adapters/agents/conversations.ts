import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CliDescriptor } from '../../domain/config/descriptors/descriptor.js';
import { cliHome } from '../system/home.js';
import { isFileBelow } from '../system/untrusted-files.js';

/** What a person's command needs besides the CLI's program. */
export interface HandOver {
  variables: Record<string, string>;
  args: string[];
}

/**
 * Lets a person continue an agent's conversation, which lies in `home` if the agent ran in the sandbox. They use their
 * own settings and login, since the agent could have edited those in its home. Null if the CLI has no way to.
 */
export function handOverConversation(cli: CliDescriptor, home: string | null, id: string): HandOver | null {
  const { conversations } = cli.sandbox;
  if (!cli.resume || !conversations) return null;
  const usual = { variables: {}, args: [cli.resume, id] };
  if (home === null) return usual;
  if ('database' in conversations)
    return { ...usual, variables: { [conversations.variable]: join(home, conversations.database) } };

  const folder = join(home, conversations.folder);
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  // Gemini CLI names the file after the id's first part, and Copilot has a folder for each conversation.
  const isOwn = (name: string): boolean =>
    [id, `-${id.slice(0, 8)}`].some((end) => name.endsWith(`${end}.jsonl`)) || dirname(name) === id;
  const own = names.filter((name) => isOwn(name) && isFileBelow(home, join(folder, name)));
  if (conversations.flag) return own[0] ? { ...usual, args: [conversations.flag, join(folder, own[0])] } : null;
  for (const name of own) {
    const copy = join(cliHome(cli, process.env), conversations.folder, name);
    mkdirSync(dirname(copy), { recursive: true });
    cpSync(join(folder, name), copy, { force: false });
  }
  return usual;
}
