import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { isSameSecret } from '../../adapters/system/digest.js';
import { api, type Payload, type Payloads } from './proto.js';

const ENCODING = Buffer.from('binary/wave-sealed');
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

export interface Opened {
  payloads: Payload[];
  place: string;
  /** An id that no other seal has. */
  id: string;
}

export const isSealed = (payload: Payload | null | undefined): boolean =>
  ArrayBuffer.isView(payload?.metadata?.encoding) && ENCODING.equals(payload.metadata.encoding);

/** AES-256-GCM for payloads, and HMAC-SHA256 for the acts that have none. */
export class Cipher {
  private readonly sealing: Buffer;
  private readonly signing: Buffer;
  /** A positive number that tells this key from another, and fits SQLite's `user_version`. */
  readonly stamp: number;

  constructor(key: Buffer) {
    const derived = (use: string): Buffer => createHmac('sha256', key).update(use).digest();
    this.sealing = derived('sealing');
    this.signing = derived('signing');
    this.stamp = (derived('stamp').readUInt32BE() >>> 2) + 1;
  }

  /** A whole list becomes one payload, so that an empty one is sealed too and no two can be mixed. */
  seal(payloads: Payload[] | null | undefined, place: string): Payload {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.sealing, nonce).setAAD(Buffer.from(place));
    const text = cipher.update(api.common.v1.Payloads.encode({ payloads: payloads ?? [] }).finish());
    return {
      metadata: { encoding: ENCODING, ...(place && { place: Buffer.from(place) }) },
      data: Buffer.concat([nonce, text, cipher.final(), cipher.getAuthTag()]),
    };
  }

  sealList(list: Payloads | null | undefined, place: string): Payloads {
    return { payloads: [this.seal(list?.payloads, place)] };
  }

  /** Null for anything that this key did not seal. */
  open(payload: Payload | null | undefined): Opened | null {
    if (!payload?.data || !isSealed(payload) || payload.data.length < NONCE_BYTES + TAG_BYTES) return null;
    const [nonce, place] = [payload.data.subarray(0, NONCE_BYTES), Buffer.from(payload.metadata?.place ?? [])];
    const decipher = createDecipheriv('aes-256-gcm', this.sealing, nonce).setAAD(place);
    const text = decipher
      .setAuthTag(payload.data.subarray(-TAG_BYTES))
      .update(payload.data.subarray(NONCE_BYTES, -TAG_BYTES));
    try {
      decipher.final();
    } catch {
      return null;
    }
    const { payloads } = api.common.v1.Payloads.decode(text);
    return { payloads, place: place.toString(), id: Buffer.from(nonce).toString('base64url') };
  }

  openList(list: Payloads | null | undefined): Opened | null {
    return list?.payloads?.length === 1 ? this.open(list.payloads[0]) : null;
  }

  private signature(act: string): string {
    return ` #${createHmac('sha256', this.signing).update(act).digest('base64url').slice(0, 22)}`;
  }

  /** Appends a signature to the caller's identity, which the server stores with the event. */
  sign(identity: string | null | undefined, act: string): string {
    return `${identity ?? ''}${this.signature(act)}`;
  }

  isSigned(identity: string | null | undefined, act: string): boolean {
    const wanted = Buffer.from(this.signature(act));
    return isSameSecret(Buffer.from(identity ?? '').subarray(-wanted.length), wanted);
  }
}
