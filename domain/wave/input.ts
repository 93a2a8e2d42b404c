import type { RowSpec, SourceRef } from '../task/plan-row.js';
import type { Recipe } from '../task/recipe.js';
import type { Plan, Settings } from '../task/settings.js';

/** What a wave and its rows know from their creation. */
export interface WaveIdentity {
  project: string;
  name: string;
  lane: string;
  source: SourceRef;
  /** The host whose checkout holds the source and the projections. */
  home: string;
  /** Whether the namespace has Wave's search attributes. */
  searchable: boolean;
  /** The campaign or war room that started it. */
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
  /** See RowInput. It is absent in the wave's first run, whose id gives it. */
  run?: string;
}

/** A wave as a series plans it. */
export type SeriesWave = Pick<WaveInput, 'title' | 'plan'> & { source: SourceRef; settings: Settings };

export interface RowInput {
  wave: WaveIdentity;
  /** Stands for the wave's first run in paths and refs, so that a name used again on a new server meets nothing old. */
  run: string;
  spec: RowSpec;
  recipe: Recipe;
}

/** The end of a run id: its start is a clock reading. */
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
