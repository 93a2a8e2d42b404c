import type { createActivities } from './index.js';

export type Activities = ReturnType<typeof createActivities>;

export type { BranchClaim } from '../adapters/git/branches.js';
export type { Job, RowRef } from '../adapters/workspace/place.js';
export type { Delivered } from './delivery/delivered.js';
export type { ShortStep } from './index.js';
export type { AgentCall, Briefing } from './row/agents.js';
export type { RoleResult } from './series/room.js';
