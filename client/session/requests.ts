import { randomUUID } from 'node:crypto';
import { isUndefined, mapValues, omitBy } from 'es-toolkit';
import { loadSecrets, redactKnown } from '../../adapters/system/secrets/secrets.js';
import { UsageError } from '../../domain/base/errors.js';
import { findReceipt, type Receipt } from '../../domain/base/journal.js';
import type { Channel, Parsed } from '../../domain/row/signals.js';
import { operatorName } from './operator.js';
import { poll } from './poll.js';

/** After this long, a request is left for a Temporal worker to find. */
export const RECEIPT_SECONDS = 30;

/** Who sends a request, and the id by which its receipt is found. */
export const envelope = (): { by: string | undefined; via: Channel; requestId: string } => ({
  via: 'cli',
  by: operatorName(),
  requestId: randomUUID(),
});

/** The fields that were given, with known secrets masked: an operator's words go into history, briefs and PRs. */
export async function redacted<Request extends object>(request: Request): Promise<Request> {
  await loadSecrets();
  const given = omitBy(request, isUndefined);
  return mapValues(given, (value) => (typeof value === 'string' ? redactKnown(value) : value)) as Request;
}

export function refuseIf(refusal: string | null | undefined): void {
  if (refusal) throw new UsageError(refusal);
}

export function valid<T>(parsed: Parsed<T>): T {
  if ('refusal' in parsed) throw new UsageError(parsed.refusal);
  return parsed.value;
}

/**
 * Reads a workflow's state until it has judged the request, and `hasHappened` holds. A refusal is a UsageError.
 * With no receipt, the request is stored, and no Temporal worker has read it yet.
 */
export async function awaitReceipt<State extends { receipts: readonly Receipt[] }>(
  requestId: string | undefined,
  read: () => Promise<State | undefined>,
  hasHappened: (state: State) => boolean = () => true,
): Promise<{ receipt?: Receipt; state?: State }> {
  let found: { receipt?: Receipt; state?: State } = {};
  await poll(RECEIPT_SECONDS, async () => {
    const state = await read();
    found = { state, receipt: findReceipt(state?.receipts ?? [], requestId) };
    refuseIf(found.receipt?.refusal);
    return state && found.receipt && hasHappened(state);
  });
  return found;
}
