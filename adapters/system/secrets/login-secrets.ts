import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isPlainObject } from 'es-toolkit';
import type { Json } from '../../../domain/base/json.js';
import { AGENT_CLIS } from '../../../domain/config/descriptors/clis.js';
import { tokensIn } from '../../../domain/config/sandbox/grants.js';
import { textOf } from '../files.js';
import { cliHome, waveHome } from '../home.js';

/** A credential command may print a new key every few minutes, and the oldest have long expired. */
const MOST_REMEMBERED = 200;

const lentFile = (): string => join(waveHome(), 'sandbox', 'lent-tokens');
export const lentTokens = (): string[] => textOf(lentFile()).split('\n').filter(Boolean).slice(-MOST_REMEMBERED);

/** Null while the file is being written, or if the text is no JSON object. */
export function parseLogin(text: string): Json | null {
  try {
    const value: unknown = text && JSON.parse(text);
    return isPlainObject(value) ? value : null;
  } catch {
    return null;
  }
}

/** Remembers tokens for the secret search. One may be renewed between its commit and the push, and still be good. */
export function rememberLent(tokens: string[]): void {
  const known = lentTokens();
  const fresh = tokens.filter((token) => !known.includes(token));
  if (!fresh.length) return;
  mkdirSync(dirname(lentFile()), { recursive: true, mode: 0o700 });
  appendFileSync(lentFile(), `${fresh.join('\n')}\n`, { mode: 0o600 });
}

/** Every token of the agents' logins: those that they hold now, and those that an agent was ever lent. */
export function loginSecrets(): string[] {
  const logins = Object.values(AGENT_CLIS).map((cli) =>
    cli.sandbox.login ? parseLogin(textOf(join(cliHome(cli, process.env), cli.sandbox.login))) : null,
  );
  return [...new Set([...lentTokens(), ...logins.flatMap((login) => tokensIn(login))])];
}
