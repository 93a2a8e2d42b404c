// An agent's errors and reasons for stopping, as the faults that Wave knows from its other executors.

import { RequestError } from '@agentclientprotocol/sdk';
import type { Fault } from '../../../domain/agents/faults.js';
import { messageOf } from '../../../domain/base/errors.js';
import { abridged } from './printer.js';

/** The protocol's codes, each with the HTTP status that means the same. The last two are drafts. */
const CODES: Record<number, { status: number; words: string }> = {
  [-32000]: { status: 401, words: 'it needs a login' },
  [-32003]: { status: 429, words: 'its quota is spent' },
  [-32004]: { status: 503, words: 'its model is overloaded' },
};

const STOPS: Record<string, string> = {
  max_tokens: 'its model ran out of tokens (max_tokens)',
  max_turn_requests: 'it reached its limit on requests to the model, or found itself in a loop (max_turn_requests)',
  refusal: 'its model refused the task (refusal)',
  cancelled: 'it cancelled its own turn',
};

const LONGEST_MESSAGE = 1500;

export const faultOfStop = (reason: unknown): Fault => ({
  message: STOPS[String(reason)] ?? `it ended its turn for an unknown reason (${abridged(String(reason), 100)})`,
});

/** Most agents pass a provider's error on as text, with its status somewhere in it. */
export function faultOfText(text: string): Fault {
  const status = /(?:^|: |\bHTTP |\bstatus(?: code)?\W{1,3}|"code": ?)([45]\d\d)\b/i.exec(text)?.[1];
  return { message: abridged(text.trim(), LONGEST_MESSAGE), status: status ? Number(status) : null };
}

export function faultOfError(error: unknown): Fault {
  if (!(error instanceof RequestError)) return { message: messageOf(error) };
  const data = (error.data ?? {}) as { details?: unknown; message?: unknown; resetsAt?: unknown };
  const detail = [data, data.details, data.message].find((part) => typeof part === 'string');
  const fault = faultOfText(detail && detail !== error.message ? `${error.message}: ${detail}` : error.message);
  const known = CODES[error.code];
  const resetsAt = Date.parse(String(data.resetsAt)) || null;
  if (known) return { message: `${known.words} (${fault.message})`, status: known.status, resetsAt };
  // Gemini CLI's code is the provider's status.
  return error.code >= 400 && error.code < 600 ? { ...fault, status: error.code } : fault;
}
