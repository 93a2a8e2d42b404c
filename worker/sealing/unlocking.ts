// Before each start of the server: the key is made, or found to be the database's, and a plain database is sealed.

import { existsSync } from 'node:fs';
import { chmod, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isAlive } from '../../adapters/processes/processes.js';
import { WaveError } from '../../domain/base/errors.js';
import { damageAdvice, damageOf, databaseFile, openDatabase } from '../home/database.js';
import { claim, holdsWithin, lastHolder, markReady } from '../home/slot.js';
import type { Cipher } from './cipher.js';
import { lostKey, makeCipher, readCipher } from './key.js';
import { sealPlainDatabase } from './plain-database.js';

/** Where SQLite keeps `user_version`, unless that is still in the write-ahead log. */
const STAMP_AT = 60;

async function stampInHeader(file: string): Promise<number> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(4), 0, 4, STAMP_AT).finally(() => handle.close());
  return buffer.readUInt32BE();
}

/** Lets one process at a time work in the database. A start that was given up for dead may still be at work there. */
async function exclusively<T>(home: string, work: () => Promise<T>): Promise<T> {
  const slot = join(home, 'unlocking');
  for (;;) {
    const last = await lastHolder(slot);
    const isFree = async (): Promise<boolean> => !last || last.ready || !(await isAlive(last));
    const self = (await holdsWithin(0.5, isFree)) && (await claim(slot, last, process.pid, null));
    if (self) return work().finally(() => markReady(slot, self));
  }
}

async function checkAndSeal(home: string, wasOpen: boolean): Promise<Cipher> {
  const [file, known] = [databaseFile(home), await readCipher(home)];
  // The WebAssembly build of SQLite locks with a folder, which a killed process leaves.
  await rm(`${file}.lock`, { recursive: true, force: true });
  const database = openDatabase(file);
  try {
    const stamp = Number(database.get('PRAGMA user_version')?.user_version);
    if (stamp !== 0 && stamp !== known?.stamp) throw lostKey(home, known ? "is another database's key" : 'is missing');
    const cipher = known ?? (await makeCipher(home));
    if (stamp === 0 || wasOpen) sealPlainDatabase(database, cipher);
    await chmod(file, 0o600);
    return cipher;
  } finally {
    database.close();
  }
}

/**
 * The caller holds the server's slot, and no server runs. `wasOpen` says that an earlier Wave ran the last server. The
 * next server must stamp a new database with the cipher's stamp.
 */
export async function unlockDatabase(home: string, wasOpen: boolean): Promise<Cipher> {
  const [file, known] = [databaseFile(home), await readCipher(home)];
  if (!existsSync(file)) return known ?? makeCipher(home);
  if (known && !wasOpen && known.stamp === (await stampInHeader(file))) return known;
  return exclusively(home, () => checkAndSeal(home, wasOpen)).catch((error) => {
    const damage = damageOf(error);
    throw damage ? new WaveError(damageAdvice(home, damage)) : error;
  });
}
