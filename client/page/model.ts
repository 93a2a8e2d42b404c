// What the server, or a report, gives the browser. Times and money are already in words.
import type { Question } from '../../domain/agents/results.js';
import type { Disclosure } from '../../domain/row/ledger.js';
import type { SeriesKind } from '../../domain/series/state.js';
import type { RowStory, Standing } from '../../domain/wave/story.js';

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
}

/** What a wave asks, and no row of it does. */
export type Ask = { wave: string; title: string; text: string } & (
  | { kind: 'paused' | 'budget' | 'go-on' }
  | { kind: 'agent' | 'room'; id: string }
);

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
  landable: string[];
  may: { pause: boolean; close: boolean };
  ended: boolean;
  unsettled: number;
}

export interface Overview {
  project: string;
  /** When a report was written. Null on the live page. */
  frozenAt: string | null;
  warnings: string[];
  waves: WaveCard[];
  asks: Ask[];
  rows: RowLine[];
}

export interface RowPage extends RowStory {
  line: RowLine;
  /** The action that is most likely to help. */
  advised: string | null;
  /** An agent's questions, each with the answers that it offers. */
  asked: Question[];
  /** What the forge wants before it merges. */
  held: string | null;
  mayLand: boolean;
  /** Its wave takes no more decisions. */
  ended: boolean;
  /** The commits between which its change lies. */
  range: { from: string; to: string } | null;
  /** The commit that the findings' lines belong to. */
  reviewedHead: string | null;
  settled: Disclosure[];
  worktree: string | null;
  hasRuns: boolean;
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
