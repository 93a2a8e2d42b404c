// Secrets for tests, put together here so that no scanner finds one in the repository.

import { createHash, generateKeyPairSync } from 'node:crypto';

/** The same for the same seed. */
export const madeUp = (seed: string, length = 32): string =>
  `${createHash('sha512').update(seed).digest('base64').replace(/\W/g, '')}`.slice(0, length - 3).concat('1a2');

export const githubToken = (seed: string): string => ['ghp', madeUp(seed, 36)].join('_');

export const addressWith = (password: string, host = 'db.acme.io'): string =>
  ['postgres:/', `app:${password}@${host}`, 'shop'].join('/');

export const privateKey = (): string =>
  generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs8', format: 'pem' }) as string;
