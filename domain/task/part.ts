import { z } from 'zod';
import { ExitContract } from './claims.js';
import { ROOM_ROLES, STAGES } from './stages.js';

const Promotion = z.object({ component: z.string(), level: z.string() });

/** What a row is within a larger whole, a wave file or a war room, that is delivered as one PR. */
export const Part = z.object({
  role: z.enum([...STAGES, ...ROOM_ROLES]),
  contract: ExitContract.optional(),
  components: z.array(z.string()).optional(),
  /** The wave's promotions of its components, one of whose owners must prove each. */
  promotions: z.array(Promotion).optional(),
  capabilities: z.array(z.string()).optional(),
  /** Paths that must exist when it ends. */
  deliverables: z.array(z.string()).optional(),
  /** The component matrix that it must advance, and to where. */
  matrix: z.object({ path: z.string(), promotions: z.array(Promotion) }).optional(),
  /** A plan document that it must write, which must pass readiness. */
  plan: z.string().optional(),
  /** The most lines that each of these files may have. */
  mostLines: z.record(z.string(), z.int()).optional(),
  /** Decisions that its result must judge, mitigate or replace. */
  owes: z.array(z.object({ decision: z.string(), duty: z.enum(['judge', 'mitigate', 'replace']) })).optional(),
  /** For `delivery`: the commit that its PR starts from, if that is not the wave's anchor. */
  base: z.string().optional(),
  /** For `delivery`: the PR's text, if the wave's own rows do not give it. */
  description: z.string().optional(),
});
export type Part = z.infer<typeof Part>;
export type PartRole = Part['role'];
