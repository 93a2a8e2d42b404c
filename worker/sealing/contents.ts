// Seals or opens every payload and failure of a message, wherever they are in it.

import { createHash } from 'node:crypto';
import { type Cipher, isSealed } from './cipher.js';
import { place } from './places.js';
import { api, type Failure, type Payload, type Payloads } from './proto.js';

interface Changes {
  list(list: Payloads): Payloads;
  payload(payload: Payload): Payload;
  failure(failure: Failure): Failure;
}

const FAILURE_FIELDS = new Set(['failure', 'lastFailure', 'continuedFailure', 'cause']);

/** Applies the changes to a message, copying only the parts that change. */
function changed<Message>(message: Message, changes: Changes): Message {
  if (typeof message !== 'object' || message === null || ArrayBuffer.isView(message)) return message;
  if (Array.isArray((message as Payloads).payloads)) return changes.list(message) as Message;
  if (ArrayBuffer.isView((message as Payload).metadata?.encoding)) return changes.payload(message) as Message;
  let copy: Record<string, unknown> | undefined;
  for (const name of Object.keys(message)) {
    const value = (message as Record<string, unknown>)[name];
    // The server reads search attributes. Wave's hold a project's name and a flag.
    if (typeof value !== 'object' || value === null || name === 'searchAttributes') continue;
    const next = FAILURE_FIELDS.has(name) ? changes.failure(value) : changed(value, changes);
    if (next === value) continue;
    copy ??= Object.assign(Array.isArray(message) ? [] : Object.create(Object.getPrototypeOf(message)), message);
    (copy as Record<string, unknown>)[name] = next;
  }
  return (copy ?? message) as Message;
}

/** Only what the server needs to decide on a retry stays in view. */
export function sealFailure(cipher: Cipher, failure: Failure, sealedFor: string): Failure {
  const { type, nonRetryable, nextRetryDelay, category } = failure.applicationFailureInfo ?? {};
  return {
    message: 'Sealed by Wave',
    encodedAttributes: cipher.seal([{ data: api.failure.v1.Failure.encode(failure).finish() }], sealedFor),
    ...(failure.applicationFailureInfo && { applicationFailureInfo: { type, nonRetryable, nextRetryDelay, category } }),
  };
}

export function openFailure(cipher: Cipher, failure: Failure): Failure | null {
  const data = cipher.open(failure.encodedAttributes)?.payloads[0]?.data;
  try {
    return data ? api.failure.v1.Failure.decode(data) : null;
  } catch {
    // Someone has put another kind of sealed payload there.
    return null;
  }
}

/** Whether a payload is null, which the server takes as the order to remove a memo's key. */
const isNull = ({ data }: Payload): boolean => data?.length === 4 && Buffer.from(data).toString() === 'null';

/** Seals a message's payloads and failures. What is sealed already stays as it is. */
export function sealContents<Message>(cipher: Cipher, message: Message, sealedFor: string = place.anywhere): Message {
  return changed(message, {
    list: (list) => (!list.payloads?.length || isSealed(list.payloads[0]) ? list : cipher.sealList(list, sealedFor)),
    payload: (payload) => (isSealed(payload) || isNull(payload) ? payload : cipher.seal([payload], sealedFor)),
    failure: (failure) => (isSealed(failure.encodedAttributes) ? failure : sealFailure(cipher, failure, sealedFor)),
  });
}

/** The payloads that `sealContents` leaves, with the one in each failure. */
export function contentsOf(message: object): Payload[] {
  const found: Payload[] = [];
  const noting =
    <Part>(payloadsOf: (part: Part) => Payload[]) =>
    (part: Part): Part => {
      found.push(...payloadsOf(part));
      return part;
    };
  changed(message, {
    list: noting(({ payloads }) => payloads ?? []),
    payload: noting((payload) => (isNull(payload) ? [] : [payload])),
    failure: noting(({ encodedAttributes }) => [encodedAttributes ?? {}]),
  });
  return found;
}

/** The digest of one workflow task's sealed journal entries and markers, the same from its commands or its events. */
export function digestOf(records: readonly object[]): string {
  const hash = createHash('sha256');
  for (const record of records) {
    // The server keeps no order in a map.
    const contents = contentsOf(record).map(({ data }) => Buffer.from(data ?? []));
    for (const data of contents.sort(Buffer.compare)) hash.update(`${data.length} `).update(data);
    hash.update(';');
  }
  return hash.digest('base64url');
}

/** Makes a message readable. That a message opens says nothing of who wrote it. */
export function openContents<Message>(cipher: Cipher, message: Message): Message {
  const changes: Changes = {
    list(list) {
      const opened = cipher.openList(list);
      return opened ? { payloads: opened.payloads } : list;
    },
    payload: (payload) => cipher.open(payload)?.payloads[0] ?? payload,
    failure: (failure) => openFailure(cipher, failure) ?? changed(failure, changes),
  };
  return changed(message, changes);
}
