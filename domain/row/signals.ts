import { z } from 'zod';
import { byteLength } from '../base/text.js';
import { SentConfig } from '../config/config.js';

// Limits that keep a journal entry small enough for Temporal.
const TEXT_LIMIT = 8000;
const TOO_LONG =
  'That text has more than 8,000 characters, so nothing was done. Shorten it, or put the rest in a file of the repository.';
export const MOST_REQUEST_BYTES = 200_000;
export const MOST_REFS = 500;

export const requestText = z.string().trim().min(1).max(TEXT_LIMIT, TOO_LONG);
export const requestLabel = z.string().min(1).max(200);
const Channel = z.enum(['cli', 'forge', 'page', 'signal']);
export type Channel = z.infer<typeof Channel>;
export const envelope = { by: requestLabel.optional(), via: Channel.optional(), requestId: requestLabel.optional() };
/** `stopId` and `head` name the stop and the commit that its author saw. */
const decision = {
  ...envelope,
  stopId: requestLabel.optional(),
  head: requestLabel.optional(),
  reason: requestText.optional(),
};

const Disposition = z
  .string()
  .trim()
  .max(1000)
  .regex(/^(open|resolved-in-slice|scope-extension|(filed|dropped):\s*\S.*)$/s, {
    error: 'must be open, resolved-in-slice, scope-extension, filed:<id> or dropped:<reason>',
  });

/** The public signal `decide`, sent to a row. */
export const Decision = z.discriminatedUnion('action', [
  z.object({ ...decision, action: z.enum(['approve', 'rule', 'release', 'park', 'abandon']) }),
  z.object({
    ...decision,
    action: z.literal('answer'),
    text: requestText,
    criterion: z.int().positive().optional(),
    rewrite: requestText.optional(),
  }),
  z.object({
    ...decision,
    action: z.literal('retry'),
    executor: requestLabel.optional(),
    config: SentConfig.optional(),
    checks: z.array(z.string()).optional(),
  }),
  z.object({
    ...decision,
    action: z.literal('re-review'),
    executor: requestLabel.optional(),
    anchor: requestLabel.optional(),
  }),
  z.object({
    ...decision,
    action: z.literal('tell'),
    text: requestText,
    config: SentConfig.optional(),
    checks: z.array(z.string()).optional(),
  }),
  z.object({ ...decision, action: z.literal('take'), done: z.boolean().optional() }),
  z.object({ ...decision, action: z.literal('revise'), text: requestText }),
  z.object({ ...decision, action: z.literal('disclose'), text: requestText }),
  z.object({ ...decision, action: z.literal('propose'), text: requestText }),
  z.object({
    ...decision,
    action: z.literal('dispose'),
    refs: z.array(requestLabel).min(1).max(MOST_REFS),
    disposition: Disposition,
  }),
]);
export type Decision = z.infer<typeof Decision>;
export type DecisionAction = Decision['action'];

export type Parsed<T> = { value: T } | { refusal: string };

/** Parses a signal's payload. Anyone can send a signal, so none is trusted. */
export function parseSignal<T>(schema: z.ZodType<T>, payload: unknown): Parsed<T> {
  if (byteLength(JSON.stringify(payload) ?? '') > MOST_REQUEST_BYTES)
    return { refusal: `The request is larger than ${MOST_REQUEST_BYTES / 1000} KB.` };
  const parsed = schema.safeParse(payload);
  if (parsed.success) return { value: parsed.data };
  if (parsed.error.issues.some(({ message }) => message === TOO_LONG)) return { refusal: TOO_LONG };
  const faults = parsed.error.issues.slice(0, 3).map(({ path, message }) => [...path.map(String), message].join(': '));
  return { refusal: `The request is malformed. ${faults.join('; ').slice(0, 500)}` };
}

/** A request's id is read apart from the rest, so that even a malformed request can be answered. */
export function requestIdOf(payload: unknown): string | undefined {
  return requestLabel.safeParse((payload as { requestId?: unknown } | null | undefined)?.requestId).data;
}
