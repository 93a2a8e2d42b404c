// Gemini CLI saves a key that was typed into it in the system's keychain, or else in an encrypted file. Both also hold
// the tokens of MCP servers, so Wave takes out the one key.

import { spawnSync } from 'node:child_process';
import { createDecipheriv, scryptSync } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { attempt } from 'es-toolkit';
import { textOf } from '../../../system/files.js';
import { allOnPath, pathFolders } from '../../../system/path.js';

const [SERVICE, ACCOUNT] = ['gemini-cli-api-key', 'default-api-key'];
const KEYCHAIN_MS = 10_000;

/** Asks the library that Gemini CLI itself uses, so that no other program need be installed. */
function fromKeychain(program: string, env: NodeJS.ProcessEnv): string {
  const [installed = program] = allOnPath(program, pathFolders(env.PATH));
  const script = `require('@github/keytar').getPassword('${SERVICE}', '${ACCOUNT}').then(console.log)`;
  const cwd = dirname(realpathSync(installed));
  return spawnSync(process.execPath, ['-e', script], { cwd, env, encoding: 'utf8', timeout: KEYCHAIN_MS }).stdout;
}

function fromFile(userHome: string): string {
  const parts = textOf(join(userHome, '.gemini/gemini-credentials.json')).split(':');
  const [iv, tag, sealed] = parts.map((part) => Buffer.from(part, 'hex')) as [Buffer, Buffer, Buffer];
  const key = scryptSync('gemini-cli-oauth', `${hostname()}-${userInfo().username}-gemini-cli`, 32);
  const decipher = createDecipheriv('aes-256-gcm', key, iv).setAuthTag(tag);
  return JSON.parse(Buffer.concat([decipher.update(sealed), decipher.final()]).toString())[SERVICE][ACCOUNT];
}

/** Undefined if there is none, which Gemini CLI then reports. */
export function savedApiKey(userHome: string, program: string, env: NodeJS.ProcessEnv): string | undefined {
  const keyIn = (read: () => string): string | undefined =>
    attempt((): string => JSON.parse(read()).token.accessToken)[1] ?? undefined;
  return keyIn(() => fromKeychain(program, env)) ?? keyIn(() => fromFile(userHome));
}
