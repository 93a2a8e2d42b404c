import { randomBytes } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { WaveError } from '../../domain/base/errors.js';
import { shellWord } from '../../domain/base/text.js';
import { databaseFile } from '../home/database.js';
import { createOnce } from '../home/files.js';
import { Cipher } from './cipher.js';
import { SealLedger } from './ledger.js';

/** What it takes to use the embedded server as its owner. */
export interface Keys {
  cipher: Cipher;
  ledger: SealLedger;
}

// The key and the ledger are named so that `temporal.db*` backs them up with the database.
const keyFile = (home: string): string => `${databaseFile(home)}-key`;
const ledgerFolder = (home: string): string => `${databaseFile(home)}-ledger`;

export function lostKey(home: string, fault: string): WaveError {
  const [database, aside] = [databaseFile(home), `${home}/locked`].map(shellWord);
  return new WaveError(
    [
      `${keyFile(home)} ${fault}. Without that key, the histories of the open waves cannot be read. Their work is safe in git, and closed waves are in .wave/.`,
      'Put the file back from a backup. If you have none, run `wave down`, put the database aside, and start the waves again:',
      `  mkdir -p ${aside} && mv ${database}* ${aside}`,
    ].join('\n'),
  );
}

/** Null if there is no key file. */
export async function readCipher(home: string): Promise<Cipher | null> {
  const text = await readFile(keyFile(home), 'utf8').catch((error) => {
    if (error.code === 'ENOENT') return null;
    throw error;
  });
  if (text === null) return null;
  if (!/^[0-9a-f]{64}$/.test(text.trim())) throw lostKey(home, 'is damaged');
  return new Cipher(Buffer.from(text.trim(), 'hex'));
}

/** No key that exists is ever replaced. */
export async function makeCipher(home: string): Promise<Cipher> {
  await rm(ledgerFolder(home), { recursive: true, force: true });
  await createOnce(keyFile(home), `${randomBytes(32).toString('hex')}\n`);
  return (await readCipher(home)) as Cipher;
}

export async function readKeys(home: string): Promise<Keys> {
  const cipher = await readCipher(home);
  if (!cipher) throw lostKey(home, 'is missing');
  const ledger = new SealLedger(ledgerFolder(home));
  // With another key, all that the server holds would be taken for someone else's.
  if (!ledger.claim('', 'key', String(cipher.stamp))) throw lostKey(home, "is another database's key");
  return { cipher, ledger };
}
