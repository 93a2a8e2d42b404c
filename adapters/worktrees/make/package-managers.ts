import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { looksRandom } from '../../../domain/base/secrets/values.js';
import { CACHES } from '../../../domain/config/sandbox/defaults.js';
import type { Policy } from '../../processes/sandbox/policy.js';
import { textOf } from '../../system/files.js';
import { configHome, expandHome } from '../../system/home.js';
import { isInAny, writeBelow } from '../../system/untrusted-files.js';

// Package managers get a cache in the sandbox, with the user's settings and none of their tokens.

const holdsCredential = (line: string): boolean =>
  /_auth|password|token|secret|^\s*key\s*=/i.test(line) || looksRandom(/:\/\/[^/]*(\/.*)/.exec(line)?.[1] ?? '');

const withoutCredentials = (text: string): string =>
  text.replace(/(?<=\/\/)[^/\s]*@/g, '').replace(/^.*$/gm, (line) => (holdsCredential(line) ? '' : line));

/** Each variable that moves a file of settings, with the places where the user's may be. */
function settingsFiles(): Record<string, string[]> {
  const [home, support] = [homedir(), join(homedir(), 'Library/Application Support')];
  return {
    NPM_CONFIG_USERCONFIG: [join(home, '.npmrc')],
    PIP_CONFIG_FILE: [join(support, 'pip/pip.conf'), join(configHome(), 'pip/pip.conf'), join(home, '.pip/pip.conf')],
    GOENV: [join(support, 'go/env'), join(configHome(), 'go/env')],
  };
}

const settingsFileOf = (variable: string, usual: string[]): string | undefined =>
  [process.env[variable] ?? '', ...usual].find((path) => textOf(path));

/**
 * The certificates that those settings name, and uv's settings if they hold no login. A copy would outrank the
 * project's.
 */
export function harmlessSettings(): string[] {
  const texts = Object.entries(settingsFiles()).map(([name, usual]) => textOf(settingsFileOf(name, usual) ?? ''));
  const certificates = texts.join('\n').match(/(?<=^[ \t]*(?:cafile|cert)[ \t]*=[ \t]*)[/~][^\r\n]*/gm) ?? [];
  const uv = join(configHome(), 'uv/uv.toml');
  return [
    ...certificates.map((path) => expandHome(path.trim())),
    ...(textOf(uv) === withoutCredentials(textOf(uv)) ? [uv] : []),
  ];
}

/** Gives mise's shims their choice of versions, without the user's variables, which stand in the same file. */
function miseEnvironment(dir: string, cache: string): Record<string, string> {
  const file = settingsFileOf('MISE_GLOBAL_CONFIG_FILE', [join(configHome(), 'mise/config.toml')]);
  const tables = textOf(file ?? '')
    .split(/^(?=[ \t]*\[)/m)
    .filter((table) => /^\s*\[(tools|settings|alias)\b/.test(table));
  if (file && !existsSync(join(cache, 'mise.toml')))
    writeBelow(cache, 'mise.toml', withoutCredentials(tables.join('')));
  return { MISE_TRUSTED_CONFIG_PATHS: dir, ...(file && { MISE_GLOBAL_CONFIG_FILE: join(cache, 'mise.toml') }) };
}

export function packageEnvironment(
  dir: string,
  cache: string,
  { read, write }: Pick<Policy, 'read' | 'write'>,
): Record<string, string> {
  const home = homedir();
  // npm warns of pnpm's setting, so that is set only for a project that uses pnpm.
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
    const file = settingsFileOf(variable, usual);
    if (file) env[variable] = isInAny(read, file) ? file : copy(file, variable.toLowerCase());
  }
  const browsers = ['.cache', 'Library/Caches'].map((name) => join(home, name, 'ms-playwright')).find(existsSync);
  return { ...env, ...miseEnvironment(dir, cache), ...(browsers && { PLAYWRIGHT_BROWSERS_PATH: browsers }) };
}
