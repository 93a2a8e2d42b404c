import type { RowSpec, SourceRef } from '../task/plan-row.js';
import type { Recipe } from '../task/recipe.js';
import type { Plan, Settings } from '../task/settings.js';

/** What a wave and its rows know from their creation. */
export interface WaveIdentity {
  project: string;
  name: string;
  lane: string;
  source: SourceRef;
  /** The host whose checkout holds the source and the files in .wave/. */
  home: string;
  /** Whether the namespace has Wave's search attributes. */
  searchable: boolean;
  /** The campaign, watch or war room that started the wave. */
  parent?: string;
}

export interface WaveInput {
  wave: WaveIdentity;
  title: string;
  plan: Plan;
  /** Null makes a draft. */
  settings: Settings | null;
  /** For a draft that was launched and then carried over: its rows that the launch did not take. */
  leftOut?: RowSpec[];
  /** As in RowInput. Absent in the wave's first run, whose own id gives the value. */
  run?: string;
}

/** A wave as a series plans it. */
export type SeriesWave = Pick<WaveInput, 'title' | 'plan'> & { source: SourceRef; settings: Settings };

export interface RowInput {
  wave: WaveIdentity;
  /**
   * Names the wave's first run in paths and refs, so that a wave of the same name on a new server meets no old files.
   */
  run: string;
  spec: RowSpec;
  recipe: Recipe;
}

/** A short key for a run. It is the end of the run id, since the start of one is a clock reading. */
export const runKey = (runId: string): string => runId.slice(-8);

/**
 * How long a workflow task that died with its Temporal worker goes unnoticed, in milliseconds. A wave's first task
 * starts every row, so a large wave needs more.
 */
export const taskTimeout = (rows = 0): number => 5000 + 50 * rows;

/** Lets the Web UI filter by project. */
export function projectAttribute({
  searchable,
  project,
}: Pick<WaveIdentity, 'searchable' | 'project'>): { key: { name: string; type: 'KEYWORD' }; value: string }[] {
  return searchable ? [{ key: { name: 'WaveProject', type: 'KEYWORD' }, value: project }] : [];
}
