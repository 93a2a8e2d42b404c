import { execFileSync } from 'node:child_process';
import { realpathSync, writeFileSync } from 'node:fs';
import type { Json } from '../../../domain/base/json.js';
import { textOf } from '../../system/files.js';
import { hasCode } from '../../system/records.js';
import { parseLogin } from '../../system/secrets/login-secrets.js';
import { replaceFile } from '../../system/untrusted-files.js';
import type { Login } from './policy.js';

// Reads and writes the user's own login, in its file or in the macOS keychain.

type Item = NonNullable<Login['keychain']>;

/** A locked keychain asks for its password, and nobody may be there. */
const KEYCHAIN_MS = 10_000;
/** `security -i` cuts a longer line. */
const LONGEST_LINE = 4000;

const security = (args: string[], input = ''): string =>
  execFileSync('security', args, { input, encoding: 'utf8', stdio: 'pipe', timeout: KEYCHAIN_MS }).trim();

/** Empty where there is no such item. */
export function keychainText({ service, account }: Item): string {
  try {
    return process.platform === 'darwin' ? security(['find-generic-password', '-a', account, '-s', service, '-w']) : '';
  } catch {
    return '';
  }
}

export const readLogin = ({ file, keychain }: Login): Json | null =>
  parseLogin(keychain ? keychainText(keychain) : textOf(file));

export function saveLogin({ file, keychain }: Login, login: Json): void {
  const text = JSON.stringify(login);
  try {
    if (keychain) saveItem(keychain, text);
    else replaceFile(realpathSync(file), text);
  } catch (error) {
    if (keychain || hasCode(error, 'ENOSPC')) throw error;
    // A file that is mounted by itself, as in a container, cannot be replaced.
    writeFileSync(file, text);
  }
}

function saveItem({ service, account }: Item, text: string): void {
  const args = ['add-generic-password', '-U', '-a', account, '-s', service, '-X', Buffer.from(text).toString('hex')];
  // The command goes on standard input where it fits, since `ps` shows arguments.
  const line = `${args.map((word) => (/^[\w-]+$/.test(word) ? word : JSON.stringify(word))).join(' ')}\n`;
  if (line.length < LONGEST_LINE) security(['-i'], line);
  else security(args);
}
