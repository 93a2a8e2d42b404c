// Anyone can send a signal, and a sender that hears nothing sends it again. So every workflow parses a request before it
// acts, acts once for each request id, and keeps a receipt for the sender to read.

import type { z } from 'zod';
import { findReceipt, type Receipt } from '../../domain/base/journal.js';
import { parseSignal, requestIdOf } from '../../domain/row/signals.js';

/** Carries a request out and returns null, or returns why it is refused. */
export type RequestHandler<Request = unknown> = (request: Request) => string | null;

/** Hands `handle` the parsed payload, and refuses a malformed one. */
export function parsing<Request>(schema: z.ZodType<Request>, handle: RequestHandler<Request>): RequestHandler {
  return (payload) => {
    const parsed = parseSignal(schema, payload);
    return 'refusal' in parsed ? parsed.refusal : handle(parsed.value);
  };
}

/** Handles a request and returns its receipt. Null for a repeat of a request that has a receipt already. */
export function handleOnce(receipts: readonly Receipt[], payload: unknown, handle: RequestHandler): Receipt | null {
  const requestId = requestIdOf(payload);
  return findReceipt(receipts, requestId) ? null : { requestId, refusal: handle(payload) };
}
