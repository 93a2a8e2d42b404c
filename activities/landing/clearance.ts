import type { Forge } from '../../adapters/hosted/forge/forge.js';
import { redactedJson } from '../../adapters/system/secrets/secrets.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import type { Obstacle } from '../../domain/row/delivery.js';
import { type ForgeHold, holdBasis, type PullRequestState } from '../../domain/row/forge-events.js';
import { type Candidate, type Clearance, clearanceOf } from '../../domain/wave/landing/clearance.js';
import type { EntryCommit } from '../common/queue-job.js';
import { unansweredCommands } from '../replies/replies.js';

export type EntryToClear = EntryCommit & { candidate: Candidate; observed: string[] };

/** Why the queue must give a row back unmerged. A `held` row stays delivered. */
export type LandingRefusal = Obstacle | { kind: 'held'; hold: ForgeHold };

export interface Refused<Found = LandingRefusal> {
  row: string;
  obstacle: Found;
}

/** Whether the row may land, with its PR as it is at this moment. */
export async function askWithForge(
  workspace: Workspace,
  forge: Forge,
  base: string,
  { pr, candidate, observed }: EntryToClear,
): Promise<{ state: PullRequestState; clearance: Clearance; refusal: LandingRefusal | null }> {
  const { host } = workspace.config;
  const state = await forge.look(pr);
  const unanswered = [...new Set((await unansweredCommands(workspace, state.remarks)).map(({ author }) => author))];
  const answer = clearanceOf(candidate, {
    pr: state,
    base,
    observed,
    audience: host,
    hasCi: host.ci !== 'none',
    unanswered,
  });
  const clearance: Clearance = JSON.parse(redactedJson(answer));
  const by = 'by' in clearance ? clearance.by : undefined;
  if (!by || by.kind === 'ci' || by.kind === 'words') return { state, clearance, refusal: null };
  const hold = { why: clearance.why ?? '', basis: holdBasis(state) };
  return { state, clearance, refusal: by.kind === 'held' ? { kind: 'held', hold } : by };
}
