// What Wave has seen for itself of a row's work, as opposed to what an agent reports: git's facts and checks' results.

import { clipOutsideCode } from '../base/markdown.js';
import type { Picture } from '../base/pictures.js';
import type { SecretFinding } from '../base/secrets/findings.js';
import { listed } from '../base/text.js';

/** A source's objection to a row's result: faults for its agent to mend, or a question for a person. */
export type Objection =
  { for: 'agent'; reason: string; findings: string[] } | { for: 'person'; reason: string; question: string };

/** Something in a change that needs a person's approval, such as a huge file. `key` identifies the exact content. */
export interface ApprovalItem {
  key: string;
  text: string;
}

/** What git says of a row's head. The lists are bounded; `changedCount` is exact. */
export interface Inspection {
  head: string;
  changedCount: number;
  changed: string[];
  conflictMarkers: string[];
  /** What a hook said as it refused the commit. */
  hookRefusal?: string;
  /** Work in submodules that no other machine could get, in words. */
  stranded?: string[];
  /** The files that stop the row at `unusual-file`, such as a huge one. Stored journals have this name. */
  misfits?: ApprovalItem[];
  /** What the Worker wrote and the commit lacks, such as an ignored file, in words. */
  leftOut?: string[];
  /** What must not be pushed, less what a person has approved. */
  secrets?: SecretFinding[];
  /** The head holds the `local` executor's placeholder work, and the project is not the demo. */
  placeholder?: boolean;
  /** Changes to the files that the row's checks depend on. They need approval if `guarded`, else are disclosed. */
  protectedChanges?: ApprovalItem[];
  guarded?: boolean;
  /** The row changes both tests and other files. */
  testsAndCode?: boolean;
  forbidden: string[];
  /** Files of rows that are not ordered with this one. */
  contested: { file: string; owner: string }[];
  /** Files outside the row's own that no such row owns. */
  outside: string[];
  /** The row changed a file of `review.trustPaths`. */
  trusted?: boolean;
  /** What the row's source asked of its files, and the row has not done. */
  shortfalls?: string[];
  objection?: Objection;
  /** The row counts as complete even if it changed nothing. */
  mayBeEmpty?: boolean;
}

export interface CheckResult {
  command: string;
  /** `flaky` failed once and then passed. */
  result: 'passed' | 'flaky' | 'failed';
  /** What failed, from the output of the run that did. */
  excerpt: string;
  log: string;
  /** What the check wrote into $WAVE_PROOF, and why any of that was left out. */
  pictures?: Picture[];
  notices?: string[];
}

/** Stands among the commands for `worktree.setup`, which a merge can break too. `:` itself does nothing. */
export const SET_UP = ':';

export interface PullRequest {
  /** An address, or the path of the PR's file in the repository. */
  url: string;
  number: number | null;
  head: string;
}

export const allPassed = (checks: readonly CheckResult[]): boolean => checks.every(({ result }) => result !== 'failed');

export function someFiles(files: readonly string[]): string {
  return listed(files.length > 6 ? [...files.slice(0, 5), 'others'] : files);
}

/** The criteria, short enough to share a journal entry with a verdict. */
export function criteriaInBrief(criteria: readonly string[]): string[] {
  return criteria.map((criterion) =>
    clipOutsideCode(criterion, Math.max(2, Math.min(300, Math.floor(6000 / criteria.length)))),
  );
}

export function checkFailures(checks: readonly CheckResult[]): string[] {
  return checks
    .filter(({ result }) => result === 'failed')
    .map(({ command, excerpt }) => (command === SET_UP ? excerpt : `The check \`${command}\` failed:\n${excerpt}`));
}
