// What the browser asks the server for, and the shapes of the answers. Times and money are already in words.
import type { AgentQuestion } from '../../domain/agents/results.js';
import type { Disclosure } from '../../domain/row/ledger.js';
import type { SeriesKind } from '../../domain/series/state.js';
import type { WaveStatus } from '../../domain/views/status.js';
import type { RowStory, Standing } from '../../domain/views/story.js';
import type { Draft } from './drafts.js';

/** The server's addresses. A report holds the answers under the same names. */
export const address = {
  overview: 'overview',
  records: (wave: string): string => `records?${new URLSearchParams({ wave })}`,
  row: (wave: string, row: string): string => `row?${new URLSearchParams({ wave, row })}`,
  transcripts: (wave: string, row: string): string => `transcripts?${new URLSearchParams({ wave, row })}`,
  picture: (wave: string, row: string, file: string): string => `picture?${new URLSearchParams({ wave, row, file })}`,
  changes: (wave: string, row: string, { from, to }: DiffRange, since?: DiffRange): string =>
    `changes?${new URLSearchParams({ wave, row, from, to, ...(since && { sinceFrom: since.from, sinceTo: since.to }) })}`,
};

export const EMPTY_DRAFT: Draft = { text: '', comments: [], at: 0 };

export type Group = Standing['group'];
export type Tone = 'good' | 'bad' | 'person' | 'busy' | 'quiet';

/** A row in the list. */
export interface RowLine extends Pick<RowStory, 'wave' | 'id' | 'title'>, Standing {
  /** One or two words, such as "Question" or "Landed". */
  label: string;
  tone: Tone;
  cost: string;
  /** The number of open disclosures. */
  unsettled: number;
  /** Whether something was written for the row on the page, and not sent. */
  hasDraft?: boolean;
}

/** A question that belongs to a wave or a series, and to none of its rows. */
export interface WaveQuestion {
  wave: string;
  kind: 'paused' | 'budget' | 'go-on' | 'agent' | 'room';
  id: string;
  title: string;
  text: string;
  draft?: Draft;
}

/** Identifies a question within its wave. */
export const questionKey = ({ kind, id }: WaveQuestion): string => `${kind}:${id}`;

/** A row, with the commit that pressing "Land" would agree to. */
export interface Landable extends Pick<RowLine, 'wave' | 'id' | 'hasDraft'> {
  head: string;
  /** The row has nothing to do, so landing it only closes its task. */
  closes: boolean;
}

/** A wave or a series. */
export interface WaveCard extends Pick<WaveStatus, 'name' | 'title' | 'costUsd' | 'budgetUsd' | 'fault'> {
  kind: 'wave' | SeriesKind;
  /** The series that started this wave. */
  parent: string | null;
  headline: string;
  cost: string;
  remarks: string[];
  /** The rows that "Land" would take now. */
  landable: Landable[];
  may: { pause: boolean; close: boolean };
  ended: boolean;
  /** The refs of the open disclosures. */
  unsettled: string[];
}

export interface Overview {
  project: string;
  /** When a report was written. Null on the live page. */
  frozenAt: string | null;
  /** Whether a wave is open while no Temporal worker serves this checkout. */
  lacksWorker: boolean;
  warnings: string[];
  waves: WaveCard[];
  asks: WaveQuestion[];
  rows: RowLine[];
}

/** The commits between which a change lies. */
export interface DiffRange {
  from: string;
  to: string;
}

/** A row's own view: the story that `wave show` prints, and what the diff and the buttons need. */
export interface RowPage extends RowStory {
  line: RowLine;
  /** The action that is most likely to help. */
  advised: string | null;
  /** An agent's questions, each with the answers that it offers. */
  asked: AgentQuestion[];
  /** Where the row stands with landing, if it is reviewed and at rest. */
  clearance: string | null;
  /** What "Land" would take: the rows whose work this commit holds, and last the row itself. */
  landable: Landable[];
  /** The round whose commit the row is back at, if the later rounds were undone. */
  returnedTo: number | null;
  /** Whether the wave has ended, and takes no more decisions. */
  ended: boolean;
  range: DiffRange | null;
  /** For a parked or abandoned row, the ref that holds its uncommitted work. `range` ends there. */
  saved: string | null;
  /** The change as each other round left it, the latest first. */
  earlier: (DiffRange & { round: number })[];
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
  /** The file's patch, from the first `@@`. */
  hunks: string;
  remark: string;
}

export interface Changes {
  files: ChangedFile[];
  /** Whether this repository lacks one of the commits. */
  missing: boolean;
}

/** `source` is a `data:` address, or null for a picture that the page cannot have. */
export interface PictureData {
  source: string | null;
}

export interface LogView {
  title: string;
  running: boolean;
  lines: string[];
  /** How many earlier lines are left out. */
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

export interface DependencyLayout {
  width: number;
  height: number;
  box: { width: number; height: number };
  boxes: { id: string; x: number; y: number }[];
  edges: { path: string; critical: boolean; overlap: boolean }[];
  notes: string[];
}

export interface RecordTable {
  title: string;
  header: string[];
  rows: string[][];
}

export interface WaveRecord {
  wave: string;
  figures: Record<string, string>;
  criticalPath: string[];
  timeline: TimelineChart;
  graph: DependencyLayout | null;
  trains: { repo: string; words: string; tone: Tone; rows: string[] }[];
  tables: RecordTable[];
}
