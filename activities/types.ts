import type { createActivities } from './index.js';

export type Activities = ReturnType<typeof createActivities>;

export type { BranchClaim } from '../adapters/worktrees/merge/branches.js';
export type { Job, RowRef } from '../adapters/worktrees/place/place.js';
export type { EntryCommit, QueueJob } from './common/queue-job.js';
export type { Delivered } from './delivery/delivered.js';
export type { Finishing } from './delivery/record.js';
export type { ShortStep } from './index.js';
export type { EntryToClear, LandingRefusal } from './landing/clearance.js';
export type { Joined } from './landing/join.js';
export type { MergeResult } from './landing/merge.js';
export type { AgentCall, Briefing } from './row/agents.js';
export type { RoleResult } from './series/room.js';
