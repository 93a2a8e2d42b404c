/** Each scale, weakest first. */
export const SCALES = {
  completion: ['contract', 'integrated', 'authoritative', 'live'],
  durability: ['none', 'ephemeral', 'durable'],
  proof: ['unit', 'integration', 'live'],
  docImpact: ['none', 'owned', 'shared-plan'],
} as const;
