import { z } from 'zod';
import { byteLength } from '../base/text.js';
import { Config } from '../config/config.js';
import type { Pinned } from '../task/pinned.js';
import { Gate, RowSpec } from '../task/plan-row.js';

// These keep a journal entry under its limit.
const TEXT_LIMIT = 8000;
const TOO_LONG =
  'That text has more than 8,000 characters, so nothing was done. Shorten it, or put the rest in a file of the repository.';
export const MOST_REQUEST_BYTES = 200_000;
export const MOST_REFS = 500;

const text = z.string().trim().min(1).max(TEXT_LIMIT, TOO_LONG);
const label = z.string().min(1).max(200);
const Channel = z.enum(['cli', 'forge', 'page', 'signal']);
export type Channel = z.infer<typeof Channel>;
const envelope = { by: label.optional(), via: Channel.optional(), requestId: label.optional() };
/** `stopId` and `head` name the stop and the commit that its author saw. */
const decision = { ...envelope, stopId: label.optional(), head: label.optional(), reason: text.optional() };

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
    text,
    criterion: z.int().positive().optional(),
    rewrite: text.optional(),
  }),
  z.object({
    ...decision,
    action: z.literal('retry'),
    executor: label.optional(),
    config: Config.optional(),
    checks: z.array(z.string()).optional(),
  }),
  z.object({ ...decision, action: z.literal('re-review'), executor: label.optional(), anchor: label.optional() }),
  z.object({
    ...decision,
    action: z.literal('tell'),
    text,
    config: Config.optional(),
    checks: z.array(z.string()).optional(),
  }),
  z.object({ ...decision, action: z.literal('take'), done: z.boolean().optional() }),
  z.object({ ...decision, action: z.literal('revise'), text }),
  z.object({ ...decision, action: z.literal('disclose'), text }),
  z.object({ ...decision, action: z.literal('propose'), text }),
  z.object({
    ...decision,
    action: z.literal('dispose'),
    refs: z.array(label).min(1).max(MOST_REFS),
    disposition: Disposition,
  }),
]);
export type Decision = z.infer<typeof Decision>;
export type DecisionAction = Decision['action'];

const commits = z.record(label, label);

/** The public signal `control`, sent to a wave. */
export const Control = z.discriminatedUnion('action', [
  z.object({ ...envelope, action: z.enum(['pause', 'cancel', 'close']) }),
  z.object({
    ...envelope,
    action: z.literal('land'),
    rows: z.array(label).max(500).optional(),
    overComments: z.boolean().optional(),
    /** By row, the commit that its author saw. The yes is for that change, however Wave then fits it to other work. */
    seen: commits.optional(),
    /** The same, but the yes is for that very commit. */
    shown: commits.optional(),
    /** When it was said, if that was before it was sent. It covers nothing later. */
    saidAt: z.number().optional(),
  }),
  z.object({
    ...envelope,
    action: z.literal('resume'),
    budgetUsd: z.number().positive().optional(),
    config: Config.optional(),
  }),
]);
export type Control = z.infer<typeof Control>;
export type LandControl = Extract<Control, { action: 'land' }>;

/** One repository, as a wave found it. */
export interface Repository {
  config: Config;
  defaultBranch: string;
  /** Whether its PRs are on a forge, where they need watching. */
  forge: boolean;
  /** Whether its branches go to origin, so that other hosts can take its rows. */
  pushes?: boolean;
  anchor: string;
}

/** What is frozen when a wave starts. */
export interface Settings extends Repository {
  /** By row: the protected paths that it owns, and that a person has confirmed at the start. */
  confirmed?: Record<string, string[]>;
  /** The other repositories that its rows edit, by RowSpec.repo. */
  repos?: Record<string, Repository>;
  /** The unlanded PR whose commit is the anchor. */
  after?: string;
  /** From a handoff: the files that every agent reads, and each row's own, at one commit. */
  context?: { commit: string; files: string[]; specs: Record<string, string[]> };
  /** The command line's choices, which outlast a newer configuration. */
  flags: {
    executor?: string;
    model?: string;
    parallel?: number;
    budgetUsd?: number;
    land?: boolean;
    noSandbox?: boolean;
    /** For a watch's wave, whose open disclosures then pass to the watch. */
    closesItself?: boolean;
    pinned?: Pinned;
  };
}

export const Plan = z.object({
  rows: z.array(RowSpec),
  gates: z.array(Gate),
  sharedFiles: z.array(z.string()),
});
export type Plan = z.infer<typeof Plan>;

/** From the client to a draft wave: run it, with the source as it reads now. */
export const Launch = z.object({
  requestId: label,
  plan: Plan,
  // A stored configuration is never judged again: a later build's rules may be stricter.
  settings: z.custom<Settings>((settings) => typeof (settings as Settings | null)?.config === 'object'),
});
export type Launch = z.infer<typeof Launch>;

/** The signal `add`, sent to a wave: these rows join it. Each names its source. */
export const Addition = z.object({
  ...envelope,
  rows: z.array(RowSpec.required({ source: true })).min(1),
  gates: z.array(Gate).default([]),
  /** They join the settings' own. */
  repos: z.custom<Settings['repos']>((repos) => typeof repos === 'object').optional(),
  confirmed: z.record(z.string(), z.array(z.string())).optional(),
  /** It counts only while the wave is still settled as of then. */
  settledAt: z.number().optional(),
});
export type Addition = z.infer<typeof Addition>;

/** From a series to one of its waves: what that may spend in all. */
export const Allowance = z.object({ budgetUsd: z.number().nonnegative() });

/** From a wave to the series that started it, each time it settles. */
export const Settlement = z.object({
  wave: z.string(),
  at: z.number(),
  cancelled: z.boolean(),
  /** Every row is delivered or dropped. */
  delivered: z.boolean(),
  /** Every row has landed or is dropped. */
  landed: z.boolean(),
  /** The last row's PR. */
  pr: z.object({ url: z.string(), head: z.string() }).nullable(),
  costUsd: z.number(),
  /** When its latest run of unknown cost ended, unless a `resume` has accepted that. */
  unpricedAt: z.number().optional(),
  openDisclosures: z.int(),
  /** Agents' questions that wait for a person. */
  questions: z.int(),
  /** With those that were added from the same source. Another source's may have the id of a row that is yet to run. */
  rows: z.array(z.string()).optional(),
});
export type Settlement = z.infer<typeof Settlement>;

/** The public signal `pivot`, sent to a war room. With no `voids`, it voids the decisions that its text cites. */
export const Pivot = z.object({ ...envelope, text, voids: z.array(label).max(200).optional() });
export type Pivot = z.infer<typeof Pivot>;

export type Parsed<T> = { value: T } | { refusal: string };

/** Anyone can send a signal, so none is trusted. */
export function parseSignal<T>(schema: z.ZodType<T>, payload: unknown): Parsed<T> {
  if (byteLength(JSON.stringify(payload) ?? '') > MOST_REQUEST_BYTES)
    return { refusal: `The request is larger than ${MOST_REQUEST_BYTES / 1000} KB.` };
  const parsed = schema.safeParse(payload);
  if (parsed.success) return { value: parsed.data };
  if (parsed.error.issues.some(({ message }) => message === TOO_LONG)) return { refusal: TOO_LONG };
  const faults = parsed.error.issues.slice(0, 3).map(({ path, message }) => [...path.map(String), message].join(': '));
  return { refusal: `The request is malformed. ${faults.join('; ').slice(0, 500)}` };
}

/** Read apart from the rest, so that even a malformed request can be answered. */
export function requestIdOf(payload: unknown): string | undefined {
  return label.safeParse((payload as { requestId?: unknown } | null | undefined)?.requestId).data;
}
