// What a wave freezes at its start: its plan, and the settings of each repository that it edits.

import { z } from 'zod';
import type { Config } from '../config/config.js';
import type { Pinned } from './pinned.js';
import { Gate, RowSpec } from './plan-row.js';

/** One repository, as a wave found it. */
export interface RepositorySettings {
  config: Config;
  defaultBranch: string;
  /** Whether its PRs are on a forge, where they need watching. */
  forge: boolean;
  /** Whether its branches go to origin, so that other hosts can take its rows. */
  pushes?: boolean;
  anchor: string;
}

/** What is frozen when a wave starts. */
export interface Settings extends RepositorySettings {
  /** By row: the protected paths that it owns, and that a person has confirmed at the start. */
  confirmed?: Record<string, string[]>;
  /** The other repositories that its rows edit, by RowSpec.repo. */
  repos?: Record<string, RepositorySettings>;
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
