import { constants, existsSync } from 'node:fs';
import { copyFile, mkdtemp, readFile, rm, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Database } from 'node-sqlite3-wasm';
import { messageOf } from '../../domain/base/errors.js';
import { clip, oneLine, shellWord } from '../../domain/base/text.js';

/** SQLite's words for a damaged file. The last are for a file that was emptied. */
const DAMAGE =
  /file is not a database|database disk image is malformed|malformed database schema|no such table: namespaces/;

export const databaseFile = (home: string): string => join(home, 'temporal.db');

/** What the server has logged of damage to its database since it last started. */
export async function loggedDamage(log: string): Promise<string | null> {
  return DAMAGE.exec(await readFile(log, 'utf8').catch(() => ''))?.[0] ?? null;
}

/** SQLite's words, if the error is of damage. */
export const damageOf = (error: unknown): string | null => (DAMAGE.test(messageOf(error)) ? messageOf(error) : null);

/** Opens the database with no lock that the server would see, so the file must not be a running server's. */
export function openDatabase(file: string): Database {
  // The package reads its WebAssembly from its own folder, so it is not bundled.
  const sqlite: typeof import('node-sqlite3-wasm') = createRequire(import.meta.url)('node-sqlite3-wasm');
  const database = new sqlite.Database(file);
  try {
    // The WebAssembly build of SQLite can read a write-ahead log only in exclusive mode.
    database.exec('PRAGMA locking_mode = EXCLUSIVE');
    database.get('SELECT count(*) FROM namespaces');
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

function damageIn(file: string): string | null {
  let database: Database | undefined;
  try {
    database = openDatabase(file);
    const verdict = String(database.get('PRAGMA quick_check(1)')?.quick_check);
    return verdict === 'ok' ? null : clip(oneLine(verdict.replace(/^\*\*\*.*/, '')), 200);
  } catch (error) {
    if (!damageOf(error)) throw error;
    return damageOf(error);
  } finally {
    database?.close();
  }
}

/** Has SQLite check a copy, so that the server may be running. Null if it is sound, or changed while it was copied. */
export async function findDamage(home: string): Promise<string | null> {
  const file = databaseFile(home);
  if (!existsSync(file)) return null;
  const scratch = await mkdtemp(join(tmpdir(), 'wave-database-'));
  try {
    const { mtimeMs } = await stat(file);
    for (const suffix of ['', '-wal'].filter((one) => existsSync(file + one)))
      await copyFile(file + suffix, databaseFile(scratch) + suffix, constants.COPYFILE_FICLONE);
    return (await stat(file)).mtimeMs === mtimeMs ? damageIn(databaseFile(scratch)) : null;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** `merges` are the commands that merge one checkout's reviewed rows. */
export function damageAdvice(home: string, damage: string, merges?: string[]): string {
  const [file, aside] = [databaseFile(home), join(home, 'damaged')].map(shellWord);
  return [
    `${databaseFile(home)} is damaged (${damage}). It holds the history of the open waves; their work is safe in git.`,
    'Run `wave down`. If you have a backup of the file, put it back. If not, go on without paying for finished rows again:',
    '1. In each repository with an open wave, merge the rows that .wave/waves/NAME.md shows as pr-created.',
    merges ? '   Merge a PR on its forge, or else:' : '   `wave doctor` prints the commands there.',
    ...(merges?.length ? merges : merges ? ['git merge --no-edit BRANCH'] : []).map((command) => `     ${command}`),
    '2. Set those rows to DONE in the plan, or close their issues. Set STOPPED rows to "not started", and take',
    "   Wave's status lines or labels off the other issues.",
    `3. Put the file aside: mkdir -p ${aside} && mv ${file}* ${aside}`,
    '4. Start the wave again. It runs only the rows that are left. `wave clean` removes the old worktrees.',
  ].join('\n');
}
