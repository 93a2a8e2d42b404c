/** A wave file's roles, in the order in which they run. `delivery` has no agent: it opens the one PR. */
export const STAGES = [
  'design',
  'implementer',
  'evaluation',
  'security',
  'infra',
  'deploy-verifier',
  'integration',
  'documentation',
  'evaluator',
  'delivery',
] as const;
export const ROOM_ROLES = ['prover', 'specialist', 'chaos', 'consolidator', 'historian'] as const;

/** Whether a row's commits reach the default branch in another row's PR. */
export const isCarried = ({ part }: { part?: { role: string } }): boolean =>
  part !== undefined && part.role !== 'delivery';

export const isRoomRole = (role: string): boolean => (ROOM_ROLES as readonly string[]).includes(role);

/** A row's place in STAGES, or -1 if the row belongs to no wave file. */
export const stageOf = ({ part }: { part?: { role: string } }): number =>
  (STAGES as readonly string[]).indexOf(part?.role ?? '');
