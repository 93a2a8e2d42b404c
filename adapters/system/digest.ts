import { createHash, timingSafeEqual } from 'node:crypto';

export const sha256 = (text: string | Buffer): string => createHash('sha256').update(text).digest('hex');

/** A short name for any value that JSON can hold. Equal values get the same name. */
export const shortDigest = (value: unknown, length = 16): string => sha256(JSON.stringify(value)).slice(0, length);

/** Compares in constant time, so that the time taken tells nothing of the secret. */
export function isSameSecret(given: string | Buffer, secret: string | Buffer): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}
