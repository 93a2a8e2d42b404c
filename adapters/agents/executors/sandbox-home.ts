import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { isPlainObject } from 'es-toolkit';
import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import { messageOf, WaveError } from '../../../domain/base/errors.js';
import type { Json } from '../../../domain/base/json.js';
import { oneLine, splitLines, words } from '../../../domain/base/text.js';
import type { Config } from '../../../domain/config/config.js';
import type { CredentialCommand, Login } from '../../processes/sandbox/policy.js';

// In the sandbox, an agent CLI gets a home of its own in place of the user's. The user's settings hold the tokens of
// MCP servers, other providers and other projects, so they are copied by a list of keys, never whole.

export interface HomeSources {
  /** The user's variables, with Wave's additions. */
  env: NodeJS.ProcessEnv;
  command: string[];
  config: Config;
  userHome: string;
  /** The folder that the user's own copy of the CLI uses, and the one that replaces it. */
  own: string;
  home: string;
  /** The paths that the worktree's sandbox shows already. */
  shown: string[];
}

export interface SandboxHome {
  env: NodeJS.ProcessEnv;
  /** The files to write and the links to the user's own, each by its path in the agent's home. */
  files: Record<string, string>;
  links: Record<string, string>;
  /** Further files of the user's that the CLI's settings name. */
  read: string[];
  /** The hosts of the maker's API and login. Any base URL in the settings is added to them. */
  hosts: string[];
  /** Refused hosts that are not worth a person's notice. */
  needless?: string[];
  login?: Login;
  helpers?: CredentialCommand[];
}

/** The hosts of the model providers that several CLIs can use. */
export const PROVIDER_HOSTS: Record<string, string[]> = {
  anthropic: ['api.anthropic.com'],
  openai: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
  openrouter: ['openrouter.ai'],
  google: ['generativelanguage.googleapis.com'],
  'github-copilot': ['api.githubcopilot.com'],
};

/** Links to some of the files in a folder of the user's. `under` is their folder in the agent's home. */
export const linksInto = (folder: string, names: string, under = ''): SandboxHome['links'] =>
  Object.fromEntries(words(names).map((name) => [join(under, name), join(folder, name)]));

/** The variables of the first of these files that exists. Node 20's parser loses the one after a line of spaces. */
export const dotenvOf = (...paths: string[]): NodeJS.ProcessEnv =>
  readSettings(paths.find((path) => statSync(path, { throwIfNoEntry: false })?.isFile()) ?? '', (text) => ({
    ...parseEnv(
      splitLines(text)
        .map((line) => line.trim())
        .join('\n'),
    ),
  })) as NodeJS.ProcessEnv;

/** Allows comments and trailing commas. Throws on an error, since the parser's guess might drop a rule that denies. */
export function parseJson(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new Error(`line ${text.slice(0, errors[0].offset).split('\n').length} is not JSON in UTF-8`);
  return value;
}

/** Empty if there is no such file. */
export function readSettings(path: string, parse: (text: string) => unknown = parseJson): Json {
  try {
    const value = existsSync(path) ? parse(new TextDecoder().decode(readFileSync(path))) : {};
    return isPlainObject(value) ? value : {};
  } catch (error) {
    // Only the first line is shown, since a parser's further lines quote the file.
    throw new WaveError(`${path} cannot be read: ${oneLine(messageOf(error).split('\n')[0] ?? '')}`);
  }
}

/** The variables that are set and whose names match. */
export function variablesLike(env: NodeJS.ProcessEnv | Json, pattern: RegExp): NodeJS.ProcessEnv {
  const set = Object.entries(env).filter(([name, value]) => pattern.test(name) && value !== undefined);
  return Object.fromEntries(set.map(([name, value]) => [name, String(value)]));
}

export const variablesNamed = (env: NodeJS.ProcessEnv, names: string[]): NodeJS.ProcessEnv =>
  Object.fromEntries(names.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])));

/** The first group of each match. */
export const captured = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, group = '']) => group);
