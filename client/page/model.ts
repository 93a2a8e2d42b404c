// What the server, or a report, gives the browser. Times and money are already in words.
import type { AgentQuestion } from '../../domain/agents/results.js';
import type { Disclosure } from '../../domain/row/ledger.js';
import type { SeriesKind } from '../../domain/series/state.js';
import type { RowStory, Standing } from '../../domain/views/story.js';
import type { Draft } from './drafts.js';

export const EMPTY_DRAFT: Draft = { text: '', comments: [], at: 0 };

export type Group = Standing['group'];
export type Tone = 'good' | 'bad' | 'person' | 'busy' | 'quiet';

export interface RowLine {
  wave: string;
  id: string;
  title: string;
  group: Group;
  /** One or two words, such as "Question" or "Landed". */
  label: string;
  tone: Tone;
  words: string;
  cost: string;
  /** Its open disclosures. */
  unsettled: number;
  /** Something was written for it on the page, and not sent. */
  hasDraft?: boolean;
}

/** What a wave asks, and no row of it does. */
export interface Ask {
  wave: string;
  kind: 'paused' | 'budget' | 'go-on' | 'agent' | 'room';
  /** With the wave and the kind, it names the question. */
  id: string;
  title: string;
  text: string;
  draft?: Draft;
}

export const nameOfAsk = ({ kind, id }: Pick<Ask, 'kind' | 'id'>): string => `${kind}:${id}`;

/** A row at the commit that a yes would be for. */
export interface Landable extends Pick<RowLine, 'wave' | 'id' | 'hasDraft'> {
  head: string;
}

/** A wave or a series. */
export interface WaveCard {
  name: string;
  title: string;
  kind: 'wave' | SeriesKind;
  /** The series that started it. */
  parent: string | null;
  headline: string;
  costUsd: number;
  cost: string;
  budgetUsd: number | null;
  fault: string | null;
  remarks: string[];
  /** The rows that "Land" would take now. */
  landable: Landable[];
  may: { pause: boolean; close: boolean };
  ended: boolean;
  /** The refs of its open disclosures. */
  unsettled: string[];
}

export interface Overview {
  project: string;
  /** When a report was written. Null on the live page. */
  frozenAt: string | null;
  /** A wave is open, and no Temporal worker serves this checkout. */
  lacksWorker: boolean;
  warnings: string[];
  waves: WaveCard[];
  asks: Ask[];
  rows: RowLine[];
}

/** The commits between which a change lies. */
export interface Range {
  from: string;
  to: string;
}

export interface RowPage extends RowStory {
  line: RowLine;
  /** The action that is most likely to help. */
  advised: string | null;
  /** An agent's questions, each with the answers that it offers. */
  asked: AgentQuestion[];
  /** Where it stands with landing, if it is reviewed and takes no step. */
  clearance: string | null;
  /** What its "Land" would take: the rows whose work its commit holds, and itself. */
  landable: Landable[];
  /** The round whose commit it is back at, if the later ones were undone. */
  returnedTo: number | null;
  /** Its wave takes no more decisions. */
  ended: boolean;
  range: Range | null;
  /** For a parked or abandoned row, the ref that holds what it had not committed. Its range ends there. */
  saved: string | null;
  /** The change as each other round left it, the latest first. */
  earlier: (Range & { round: number })[];
  /** The commit that the findings' lines belong to. */
  reviewedHead: string | null;
  settled: Disclosure[];
  worktree: string | null;
  hasRuns: boolean;
  draft?: Draft;
}

export interface ChangedFile {
  path: string;
  oldPath: string;
  kind: 'added' | 'deleted' | 'renamed' | 'changed';
  added: number;
  removed: number;
  /** Its patch, from the first `@@`. */
  hunks: string;
  remark: string;
}

export interface Changes {
  files: ChangedFile[];
  /** This repository lacks one of the commits. */
  missing: boolean;
}

export interface Log {
  title: string;
  running: boolean;
  lines: string[];
  /** How many lines came before these. */
  omitted: number;
}

/** Shares of the timeline's width, from 0 to 1. */
export interface Extent {
  left: number;
  width: number;
}

export interface TimelineChart {
  tracks: { id: string; title: string; bars: (Extent & { kind: string; label: string; title: string })[] }[];
  ticks: { left: number; label: string }[];
  pauses: (Extent & { label: string })[];
  roles: string[];
}

export interface Graph {
  width: number;
  height: number;
  box: { width: number; height: number };
  boxes: { id: string; x: number; y: number }[];
  edges: { path: string; critical: boolean; overlap: boolean }[];
  notes: string[];
}

export interface Table {
  title: string;
  header: string[];
  rows: string[][];
}

export interface Records {
  wave: string;
  figures: Record<string, string>;
  criticalPath: string[];
  timeline: TimelineChart;
  graph: Graph | null;
  trains: { repo: string; words: string; tone: Tone; rows: string[] }[];
  tables: Table[];
}
