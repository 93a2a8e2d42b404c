import { z } from 'zod';
import { Claims } from './closure/claims.js';
import { Config } from './config.js';
import { Gate, RowSpec } from './plan/row.js';

/** Keeps a journal entry well under the size at which Temporal ends a workflow. */
const TEXT_LIMIT = 8000;

const text = z.string().trim().min(1).max(TEXT_LIMIT);
const label = z.string().min(1).max(200);
const envelope = { by: label.optional(), requestId: label.optional() };
const decision = { ...envelope, stopId: label.optional(), reason: text.optional() };

export const Disposition = z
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
  z.object({ ...decision, action: z.literal('revise'), text }),
  z.object({ ...decision, action: z.literal('disclose'), text }),
  z.object({
    ...decision,
    action: z.literal('dispose'),
    refs: z.array(label).min(1).max(500),
    disposition: Disposition,
  }),
]);
export type Decision = z.infer<typeof Decision>;
export type DecisionAction = Decision['action'];

/** The public signal `control`, sent to a wave. */
export const Control = z.discriminatedUnion('action', [
  z.object({ ...envelope, action: z.enum(['pause', 'cancel', 'close']) }),
  z.object({ ...envelope, action: z.literal('land'), rows: z.array(label).max(500).optional() }),
  z.object({
    ...envelope,
    action: z.literal('resume'),
    budgetUsd: z.number().positive().optional(),
    config: Config.optional(),
  }),
]);
export type Control = z.infer<typeof Control>;

/** One repository, as a wave found it. */
const Repository = z.object({
  config: Config,
  defaultBranch: z.string(),
  /** Whether its PRs are on a forge, where they need watching. */
  forge: z.boolean(),
  /** Whether its branches go to origin, so that other hosts can take its rows. */
  pushes: z.boolean().optional(),
  anchor: z.string(),
});
export type Repository = z.infer<typeof Repository>;

/** What is frozen when a wave starts. */
export const Settings = Repository.extend({
  /** The other repositories that its rows edit, by RowSpec.repo. */
  repos: z.record(z.string(), Repository).optional(),
  /** The unlanded PR whose commit is the anchor. */
  after: z.string().optional(),
  /** From a handoff: the files that every agent reads, and each row's own, at one commit. */
  context: z
    .object({ commit: z.string(), files: z.array(z.string()), specs: z.record(z.string(), z.array(z.string())) })
    .optional(),
  /** The command line's choices, which outlast a newer configuration. */
  flags: z
    .object({
      executor: z.string(),
      model: z.string(),
      parallel: z.int().positive(),
      budgetUsd: z.number().positive(),
      allowOverlap: z.boolean(),
      land: z.boolean(),
    })
    .partial(),
});
export type Settings = z.infer<typeof Settings>;

export const Plan = z.object({
  rows: z.array(RowSpec),
  gates: z.array(Gate),
  sharedFiles: z.array(z.string()),
  allowOverlap: z.boolean(),
});
export type Plan = z.infer<typeof Plan>;

/** From the client to a draft wave: run it, with the source as it reads now. */
export const Launch = z.object({ requestId: label, plan: Plan, settings: Settings });
export type Launch = z.infer<typeof Launch>;

/** For each paused executor, when it may run again, in epoch milliseconds. */
const Limits = z.record(z.string(), z.number());
export type Limits = z.infer<typeof Limits>;

const keyed = { key: z.string() };

/** Something that has happened to a PR, outside Wave. `key` stays the same, so that each is acted on once. */
const ForgeEvent = z.discriminatedUnion('kind', [
  z.object({ ...keyed, kind: z.literal('merged'), commit: z.string() }),
  z.object({ ...keyed, kind: z.literal('closed') }),
  z.object({ ...keyed, kind: z.literal('ci-failed'), text: z.string() }),
  z.object({ ...keyed, kind: z.literal('changes-requested'), text: z.string(), trusted: z.boolean() }),
]);
export type ForgeEvent = z.infer<typeof ForgeEvent>;

/** A reviewed commit that another row builds on. */
const Base = z.object({ row: z.string(), head: z.string(), edition: z.int() });
export type Base = z.infer<typeof Base>;

/** What a row is given a slot for. */
const Turn = z.discriminatedUnion('for', [
  /** `fresh`: a blocker in another repository has landed, so the default branch has moved on since the start. */
  z.object({
    for: z.literal('work'),
    bases: z.array(Base),
    fresh: z.boolean().optional(),
    hasMail: z.boolean().optional(),
    /** Its place in the merge order, which spreads rows over hosts. */
    seat: z.int().optional(),
  }),
  /** `checks` are those of the rows that landed before it. */
  z.object({ for: z.literal('land'), checks: z.array(z.string()) }),
  z.object({ for: z.literal('restack') }),
  /** A closure gate has failed; a role before it has run again; the gate that stopped it passes now. */
  z.object({ for: z.literal('gate'), gate: z.string(), keys: z.array(z.string()), findings: z.array(z.string()) }),
  z.object({ for: z.literal('rerun') }),
  z.object({ for: z.literal('unblock') }),
  z.object({ for: z.literal('blockers'), change: z.string() }),
  z.object({ for: z.literal('forge'), event: ForgeEvent }),
]);
export type Turn = z.infer<typeof Turn>;

/** From a wave to a row. Each field that is present replaces the row's own. */
export const Orders = z
  .object({
    spec: RowSpec,
    settings: Settings,
    /** A slot. It is void if the row has changed since the news that the wave acted on. */
    grant: z.object({ revision: z.int(), turn: Turn }),
    halted: z.boolean(),
    limits: Limits,
    /** Why the row must end its work and park. */
    withdraw: z.string(),
    close: z.literal(true),
  })
  .partial();
export type Orders = z.infer<typeof Orders>;

/** From a row to its wave: only what scheduling and the Web UI's table need. */
export const News = z.object({
  row: z.string(),
  revision: z.int(),
  phase: z.enum(['due', 'working', 'stopped', 'delivered', 'dropped']),
  state: z.string(),
  started: z.boolean(),
  released: z.boolean(),
  needsAgent: z.boolean(),
  head: z.string().nullable(),
  costUsd: z.number(),
  stop: z.object({ id: z.string(), reason: z.string(), question: z.string(), options: z.array(z.string()) }).nullable(),
  limits: Limits,
  openDisclosures: z.int(),
  builtOn: z.array(Base),
  /** When its latest Worker was given a brief, and so its inbox. */
  briefedAt: z.number().nullable(),
  /** What the closure gates judge. */
  part: z.object({ claims: Claims.partial(), changedCount: z.int(), matrixFaults: z.array(z.string()) }).nullable(),
  /** It waits for its blockers again. */
  rebuilding: z.boolean(),
  /** Null until it has a PR. The fields are those of RowView. */
  delivery: z
    .object({
      pr: z.object({ url: z.string(), number: z.int().nullable(), head: z.string() }),
      edition: z.int(),
      observed: z.array(z.string()),
      landing: z.boolean(),
      restacked: z.boolean(),
      held: z.boolean(),
      landed: z.object({ commit: z.string(), squashed: z.boolean() }).nullable(),
      checks: z.array(z.string()),
    })
    .nullable(),
});
export type News = z.infer<typeof News>;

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
  openDisclosures: z.int(),
  /** Agents' questions that wait for a person. */
  questions: z.int(),
});
export type Settlement = z.infer<typeof Settlement>;

/** The public signal `pivot`, sent to a war room. With no `voids`, it voids the decisions that its text cites. */
export const Pivot = z.object({ ...envelope, text, voids: z.array(label).max(200).optional() });
export type Pivot = z.infer<typeof Pivot>;

export type Parsed<T> = { value: T } | { refusal: string };

/** Anyone can send a signal, so none is trusted. */
export function parseSignal<T>(schema: z.ZodType<T>, payload: unknown): Parsed<T> {
  const parsed = schema.safeParse(payload);
  if (parsed.success) return { value: parsed.data };
  const faults = parsed.error.issues.slice(0, 3).map(({ path, message }) => [...path.map(String), message].join(': '));
  return { refusal: `The request is malformed. ${faults.join('; ').slice(0, 500)}` };
}

/** Read apart from the rest, so that even a malformed request can be answered. */
export function requestIdOf(payload: unknown): string | undefined {
  return label.safeParse((payload as { requestId?: unknown } | null | undefined)?.requestId).data;
}
