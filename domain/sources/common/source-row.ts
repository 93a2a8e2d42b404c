import type { Problem } from '../../base/errors.js';
import { byteLength } from '../../base/text.js';
import { type Gate, MAX_ROWS, type RowText } from '../../task/plan-row.js';

/** A row's text travels in one Temporal payload, as JSON. */
const MAX_ROW_BYTES = 1_000_000;
export const MAX_FILE_BYTES = 4_000_000;
export const MAX_ENTRIES = 1000;

/** A value as its author wrote it, and where. */
export interface Stated {
  value: string;
  line: number;
}

export const valuesIn = (stated: readonly Stated[]): string[] => stated.map(({ value }) => value);

/** A gate that did not pass, with the line to fix. */
export interface GateFinding extends Omit<Gate, 'row'> {
  line: number;
}

/** A row as any source gives it, before readiness has judged its values. */
export interface SourceRow {
  id: string;
  title: string;
  file: string;
  line: number;
  done: boolean;
  /** The source shows the row as running, so some wave has started it. */
  running: boolean;
  /** Why the source keeps the row out of a wave. */
  withheld: string | null;
  files: Stated[];
  forbidden: Stated[];
  /** Ids as the source's own rows spell them. */
  blockers: Stated[];
  external: string | null;
  risk: Stated | null;
  worker: Stated | null;
  repo: Stated | null;
  needs: string | null;
  checks: string[];
  specs: string[];
  reservedIds: string | null;
  text: RowText;
  findings: GateFinding[];
}

/** All that a source holds. */
export interface SourceContent {
  title: string;
  rows: SourceRow[];
  /** Faults that leave it unclear which rows there are. */
  problems: Problem[];
  notes: string[];
}

export function blankRow(place: Pick<SourceRow, 'id' | 'file' | 'line'>): SourceRow {
  return {
    ...place,
    title: place.id,
    done: false,
    running: false,
    withheld: null,
    files: [],
    forbidden: [],
    blockers: [],
    external: null,
    risk: null,
    worker: null,
    repo: null,
    needs: null,
    checks: [],
    specs: [],
    reservedIds: null,
    text: { body: '', criteria: [] },
    findings: [],
  };
}

/** `detail` goes on from the row's name: "has no files". */
export const fail = (gate: string, line: number, detail: string): GateFinding => ({
  gate,
  result: 'fail',
  line,
  detail,
});
export const warn = (gate: string, line: number, detail: string): GateFinding => ({
  gate,
  result: 'warn',
  line,
  detail,
});

export const TOO_LONG = `has more than ${MAX_ROW_BYTES / 1e6} MB of text. Move some of it to a file, and name that file.`;

export const TABLE_TOO_LONG = `this table is too long: a plan holds at most ${MAX_ROWS} rows. Split it into several files.`;
export const TOO_MANY_ISSUES = `a wave holds at most ${MAX_ROWS} issues. Name fewer with --issues.`;

export function isTooLong(text: RowText): boolean {
  return byteLength(JSON.stringify(text)) > MAX_ROW_BYTES;
}
