import { z } from 'zod';

/** The levels that an exit contract can ask for, weakest first. */
export const SCALES = {
  completion: ['contract', 'integrated', 'authoritative', 'live'],
  durability: ['none', 'ephemeral', 'durable'],
  proof: ['unit', 'integration', 'live'],
  docImpact: ['none', 'owned', 'shared-plan'],
} as const;

const Completion = z.enum(SCALES.completion);
const Durability = z.enum(SCALES.durability);
const Proof = z.enum(SCALES.proof);
const DocImpact = z.enum(SCALES.docImpact);
const Met = z.enum(['met', 'gap']);
const Grade = z.enum(['pass', 'concerns', 'blocked']);

/** The least that an agent of a wave file must prove. */
export const ExitContract = z.object({
  completion: Completion,
  durability: Durability,
  proof: Proof,
  docImpact: DocImpact,
});
export type ExitContract = z.infer<typeof ExitContract>;

/** What the agents of a wave file say of their work. Each field is also a printed marker. */
export const Claims = z.object({
  proof: z.object({ completion: Completion, durability: Durability, proof: Proof, state: Met }).nullable(),
  docDelta: z.object({ state: DocImpact, paths: z.array(z.string()) }).nullable(),
  components: z.array(z.object({ component: z.string(), level: z.string(), state: Met })),
  gaps: z.array(
    z.object({ kind: z.enum(['architecture', 'integration', 'durability', 'ops', 'docs']), detail: z.string() }),
  ),
  deployments: z.array(
    z.object({ service: z.string(), state: z.enum(['deploying', 'healthy', 'failed', 'rolledover']) }),
  ),
  integration: z
    .object({
      state: z.enum(['ready-for-doc-closure', 'needs-more-work']),
      claims: z.int(),
      conflicts: z.int(),
      blockers: z.int(),
    })
    .nullable(),
  docClosure: z.object({ state: z.enum(['closed', 'no-change', 'delta']), paths: z.array(z.string()) }).nullable(),
  gate: z.object({ architecture: Grade, integration: Grade, durability: Grade, live: Grade, docs: Grade }).nullable(),
  verdict: Grade.nullable(),
});
export type Claims = z.infer<typeof Claims>;
