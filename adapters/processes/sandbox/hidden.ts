import { existsSync, readdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, isAbsolute } from 'node:path';
import { HIDDEN_BY_VARIABLE, HIDDEN_IN_SYSTEM, SYSTEM_FOLDERS } from '../../../domain/config/sandbox/defaults.js';
import { textOf } from '../../system/files.js';
import { isInAny } from '../../system/untrusted-files.js';

/** Every folder but the system's. On Linux a hidden folder is an empty one in memory, which makes /tmp private. */
export function hiddenFolders(): string[] {
  const tops = readdirSync('/', { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && !SYSTEM_FOLDERS.includes(entry.name),
  );
  const { XDG_CONFIG_HOME = '', XDG_DATA_HOME = '' } = process.env;
  const own = [homedir(), tmpdir(), XDG_CONFIG_HOME, XDG_DATA_HOME].filter((path) => isAbsolute(path) && path !== '/');
  return [...tops.map(({ name }) => `/${name}`), ...HIDDEN_IN_SYSTEM, ...own];
}

/** The keys and logins that the user's variables lead to. */
export const namedSecrets = (): string[] =>
  HIDDEN_BY_VARIABLE.flatMap((name) => process.env[name]?.split(delimiter) ?? []).filter(
    (path) => isAbsolute(path) && path !== '/dev/null',
  );

/**
 * The sockets that must be hidden too. On Linux any visible socket can be used, and Docker's or tmux's is a way out.
 */
export function visibleSockets(hidden: string[], shown: string[]): string[] {
  const paths = new Set(textOf('/proc/net/unix').match(/(?<= )\/.+$/gm));
  const seen = [...paths].filter((path) => !isInAny(hidden, path) || isInAny(shown, path));
  return seen.filter((path) => !path.startsWith('/dev/') && existsSync(path));
}
