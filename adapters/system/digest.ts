import { createHash } from 'node:crypto';

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** A short name for any value that JSON can hold. Equal values get the same name. */
export const shortDigest = (value: unknown, length = 16): string => sha256(JSON.stringify(value)).slice(0, length);
