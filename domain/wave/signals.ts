// The signals that a wave or a series takes. A row takes `decide`, which is in domain/row/signals.ts.

import { z } from 'zod';
import { SentConfig } from '../config/config.js';
import { envelope, requestLabel, requestText } from '../row/signals.js';
import { Gate, RowSpec } from '../task/plan-row.js';
import { Plan, type Settings } from '../task/settings.js';

const commits = z.record(requestLabel, requestLabel);

/** The public signal `control`, sent to a wave. */
export const Control = z.discriminatedUnion('action', [
  z.object({ ...envelope, action: z.enum(['pause', 'cancel', 'close']) }),
  z.object({
    ...envelope,
    action: z.literal('land'),
    rows: z.array(requestLabel).max(500).optional(),
    overComments: z.boolean().optional(),
    /** By row, the commit that its author saw. The yes is for that change, however Wave then fits it to other work. */
    seen: commits.optional(),
    /** Like `seen`, but the yes is for that very commit. */
    shown: commits.optional(),
    /** When the person said it, if that was before the signal was sent. The yes covers nothing later. */
    saidAt: z.number().optional(),
  }),
  z.object({
    ...envelope,
    action: z.literal('resume'),
    budgetUsd: z.number().positive().optional(),
    config: SentConfig.optional(),
  }),
]);
export type Control = z.infer<typeof Control>;
export type LandControl = Extract<Control, { action: 'land' }>;

/** From the client to a draft wave: run it, with the source as it reads now. */
export const LaunchRequest = z.object({
  requestId: requestLabel,
  plan: Plan,
  // A stored configuration is never judged again: a later build's rules may be stricter.
  settings: z.custom<Settings>((settings) => typeof (settings as Settings | null)?.config === 'object'),
});
export type LaunchRequest = z.infer<typeof LaunchRequest>;

/** The signal `add`, sent to a wave: these rows join it. Each names its source. */
export const Addition = z.object({
  ...envelope,
  rows: z.array(RowSpec.required({ source: true })).min(1),
  gates: z.array(Gate).default([]),
  /** Further repositories, which are added to the wave's settings. */
  repos: z.custom<Settings['repos']>((repos) => typeof repos === 'object').optional(),
  confirmed: z.record(z.string(), z.array(z.string())).optional(),
  /** If set, the addition is taken only if the wave has not moved since it settled at this time. */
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
  /** When the wave's latest run of unknown cost ended, unless a `resume` has accepted that. */
  unpricedAt: z.number().optional(),
  openDisclosures: z.int(),
  /** Agents' questions that wait for a person. */
  questions: z.int(),
  /**
   * The rows from the wave's own source, added ones included. A row from another source may have the id of one that is
   * yet to run.
   */
  rows: z.array(z.string()).optional(),
});
export type Settlement = z.infer<typeof Settlement>;

/** The public signal `pivot`, sent to a war room. With no `voids`, it voids the decisions that its text cites. */
export const Pivot = z.object({ ...envelope, text: requestText, voids: z.array(requestLabel).max(200).optional() });
export type Pivot = z.infer<typeof Pivot>;
