import type { RowSpec, SourceRef } from '../task/plan-row.js';
import type { SeriesEntry, SeriesInput } from './state.js';

/** The rows that an operator has said yes to. A campaign asks before it takes any other. */
export interface Lease {
  /** Not yet given to a wave. */
  pending: string[];
  /** Given to a wave. A row that was parked there is not taken up again. */
  taken: string[];
}

export interface CampaignInput extends SeriesInput {
  /** Plan rows or issues, ready set by ready set; or wave files, one a wave, as the lease lists them. */
  work: { kind: 'rows'; source: SourceRef; issues?: string[] } | { kind: 'files' };
  lease: Lease;
  maxWaves: number | null;
  /** Where waves do not land: the commit and the PR that the next one builds on. */
  base: { head: string; pr: string } | null;
  /** Earlier waves in which a question waits for a person. */
  asking: string[];
}

/** What a campaign has done since its run began. `rows` are those of the run's wave, or null until it starts. */
export type CampaignProgress = Pick<CampaignInput, 'lease' | 'asking'> & { rows: string[] | null };

export type CampaignEntry = SeriesEntry | { type: 'progress'; progress: CampaignProgress };

/** A row that a person holds would hold up every later wave, so it goes in only when no other row can run. */
export function readySet(rows: readonly RowSpec[], { pending }: Lease): string[] {
  const ready = rows.filter(({ id, waitsOn }) => pending.includes(id) && waitsOn.length === 0);
  const free = ready.filter(({ gate }) => gate === null);
  return (free.length > 0 ? free : ready).map(({ id }) => id);
}
