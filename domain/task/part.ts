import { z } from 'zod';
import { ExitContract } from './claims.js';
import { ROOM_ROLES, STAGES } from './stages.js';

const Promotion = z.object({ component: z.string(), level: z.string() });

/** What a row is within a larger whole, a wave file or a war room, that is delivered as one PR. */
export const Part = z.object({
  role: z.enum([...STAGES, ...ROOM_ROLES]),
  contract: ExitContract.optional(),
  components: z.array(z.string()).optional(),
  /** The wave's promotions of this row's components. Each must be proved by one of the component's owners. */
  promotions: z.array(Promotion).optional(),
  capabilities: z.array(z.string()).optional(),
  /** Paths that must exist when the row ends. */
  deliverables: z.array(z.string()).optional(),
  /** The component matrix that the row must advance, and to where. */
  matrix: z.object({ path: z.string(), promotions: z.array(Promotion) }).optional(),
  /** A plan document that the row must write, which must pass readiness. */
  plan: z.string().optional(),
  /** The most lines that each of these files may have. */
  mostLines: z.record(z.string(), z.int()).optional(),
  /** Decisions that the row's result must judge, mitigate or replace. */
  owes: z.array(z.object({ decision: z.string(), duty: z.enum(['judge', 'mitigate', 'replace']) })).optional(),
  /** For `delivery`: the commit that the PR starts from, if that is not the wave's anchor. */
  base: z.string().optional(),
  /** For `delivery`: the PR's text, if the wave's own rows do not give it. */
  description: z.string().optional(),
});
export type Part = z.infer<typeof Part>;
export type PartRole = Part['role'];
