import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import pMap from 'p-map';
import { looksRandom, type NamedSecret, secretsOfFile, secretsOfSetting } from '../../../domain/base/secrets/values.js';
import type { Config } from '../../../domain/config/config.js';
import { namesIn } from '../../system/files.js';
import { remembered } from '../../system/remembered.js';
import { alsoRedact, strippedEnvironment } from '../../system/secrets/secrets.js';
import { untrackedFiles } from '../copied-files.js';
import { runGit } from '../git.js';
import { commonDirOf } from '../settings.js';

const LARGEST_SETTINGS = 2 ** 20;
const KEY_STORE = /\.(p12|pfx|jks|keystore|der|key)$|git-crypt\/keys\//;
/** Other people's code, with its samples and fixtures. */
const DEPENDENCY = /(^|\/)(node_modules|site-packages|vendor|Pods|target|\.venv|\.yarn)\//;

/**
 * Every secret seen so far, by checkout and value. A row keeps its copy of a file after the user has changed theirs.
 */
const seen = new Map<string, Map<string, NamedSecret>>();

async function secretsOfCopy(root: string, file: string): Promise<NamedSecret[]> {
  const found = await stat(resolve(root, file)).catch(() => null);
  if (!found?.isFile() || found.size > LARGEST_SETTINGS) return [];
  const bytes = await readFile(resolve(root, file));
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return secretsOfFile(file, new TextDecoder('utf-16le').decode(bytes));
  const isBinary = bytes.includes(0);
  if (KEY_STORE.test(file) && (isBinary || !isUtf8(bytes)))
    return [{ name: `the key in ${file}`, value: bytes.toString('latin1'), isBinary: true }];
  return isBinary ? [] : secretsOfFile(file, new TextDecoder().decode(bytes));
}

async function gitCryptKeys(root: string): Promise<string[]> {
  const folder = join(await commonDirOf(root), 'git-crypt/keys');
  return (await namesIn(folder)).map((name) => relative(root, join(folder, name)));
}

/**
 * Whether the project's files hold the value. To redact a password that is the project's name would only garble text.
 */
async function isInProject(root: string, value: string): Promise<boolean> {
  if (looksRandom(value) || value.includes('\n')) return false;
  const args = ['grep', '--quiet', '--fixed-strings', '-f', '-', 'HEAD', '--'];
  return (await runGit(root, args, { input: `${value}\n`, expect: [1, 128] })).exitCode === 0;
}

/** Finds, and from now on redacts, the secrets that a row gets: in `worktree.copy`, git-crypt's keys and variables. */
export async function learnProjectSecrets(root: string, config: Config): Promise<NamedSecret[]> {
  const files = (await untrackedFiles(root, config.worktree.copy)).filter((file) => !DEPENDENCY.test(file));
  files.push(...(await gitCryptKeys(root)));
  const copied = await pMap(files, (file) => secretsOfCopy(root, file), { concurrency: 8 });
  // With no sandbox, a row gets every variable.
  const variables = Object.entries(strippedEnvironment()).flatMap(([name, value = '']) =>
    secretsOfSetting(name, value, config.sandbox?.env?.includes(name) === true),
  );
  const known = seen.get(root) ?? new Map<string, NamedSecret>();
  seen.set(root, known);
  for (const secret of [...copied.flat(), ...variables]) {
    if (known.has(secret.value)) continue;
    if (!secret.isBinary && !(await isInProject(root, secret.value))) alsoRedact(secret.value);
    known.set(secret.value, secret);
  }
  return [...known.values()];
}

const FRESH_MS = 60_000;
const learnSeldom = remembered(
  ({ root, config }: { root: string; config: Config }) => learnProjectSecrets(root, config),
  FRESH_MS,
  ({ root, config }) => JSON.stringify([root, config.worktree.copy, config.sandbox?.env]),
);

/** Call this before each step of a row. It learns at most once a minute, since listing `node_modules` is slow. */
export async function redactProjectSecrets(root: string, config: Config): Promise<void> {
  await learnSeldom({ root, config });
}
