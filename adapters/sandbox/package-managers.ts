import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { CACHES } from '../../domain/sandbox/defaults.js';
import { isInAny, writeBelow } from '../system/below.js';
import { textOf } from '../system/files.js';
import type { Policy } from './policy.js';

// Package managers get a cache in the sandbox, with the user's settings and none of their tokens.

const withoutCredentials = (text: string): string =>
  text.replace(/(?<=\/\/)[^/\s]*@/g, '').replace(/^.*(_auth|password|token|secret).*$/gim, '');

const configHome = (): string => process.env.XDG_CONFIG_HOME || join(homedir(), '.config');

/** Each variable that moves a file of settings, with the places where the user's may be. */
function settingsFiles(): Record<string, string[]> {
  const [home, support] = [homedir(), join(homedir(), 'Library/Application Support')];
  return {
    NPM_CONFIG_USERCONFIG: [join(home, '.npmrc')],
    PIP_CONFIG_FILE: [join(support, 'pip/pip.conf'), join(configHome(), 'pip/pip.conf'), join(home, '.pip/pip.conf')],
    GOENV: [join(support, 'go/env'), join(configHome(), 'go/env')],
  };
}

/** Settings that no variable can move without outranking the project's own. They are shown if they hold no login. */
export const harmlessSettings = (): string[] =>
  [join(configHome(), 'uv/uv.toml')].filter((path) => textOf(path) === withoutCredentials(textOf(path)));

export function packageEnvironment(
  dir: string,
  cache: string,
  { read, write }: Pick<Policy, 'read' | 'write'>,
): Record<string, string> {
  const home = homedir();
  // npm warns of pnpm's setting.
  const isUsed = (name: string): boolean => !name.endsWith('store_dir') || existsSync(join(dir, 'pnpm-lock.yaml'));
  const own = Object.entries(CACHES).filter(([name, usual]) => isUsed(name) && !isInAny(write, join(home, usual)));
  const env = Object.fromEntries(own.map(([name]) => [name, join(cache, name.toLowerCase().replace(/^pnpm/, 'npm'))]));
  const copy = (from: string, to: string): string => {
    if (!existsSync(join(cache, to))) writeBelow(cache, to, withoutCredentials(textOf(from)));
    return join(cache, to);
  };
  if (env.CARGO_HOME)
    copy(join(process.env.CARGO_HOME ?? join(home, '.cargo'), 'config.toml'), 'cargo_home/config.toml');
  for (const [variable, usual] of Object.entries(settingsFiles())) {
    const file = [process.env[variable] ?? '', ...usual].find((path) => textOf(path));
    if (file) env[variable] = isInAny(read, file) ? file : copy(file, variable.toLowerCase());
  }
  const browsers = ['.cache', 'Library/Caches'].map((name) => join(home, name, 'ms-playwright')).find(existsSync);
  return { ...env, ...(browsers && { PLAYWRIGHT_BROWSERS_PATH: browsers }) };
}
