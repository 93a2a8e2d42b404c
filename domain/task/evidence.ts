import type { SecretFinding } from '../base/secrets/findings.js';
import { clip, listed } from '../base/text.js';

/** What a row's source holds against its result: faults for its agent to mend, or a question for a person. */
export type Objection =
  { for: 'agent'; reason: string; findings: string[] } | { for: 'person'; reason: string; question: string };

/** Something in a change that needs a person's word, such as a huge file. Its key names that very content. */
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
  misfits?: ApprovalItem[];
  /** What must not be pushed, less what a person has approved. */
  secrets?: SecretFinding[];
  /** It holds the work of the `local` executor, outside the demo. */
  placeholder?: boolean;
  /** Its changes to what judges it. If they are `guarded` they need an approval, and otherwise are disclosed. */
  protectedChanges?: ApprovalItem[];
  guarded?: boolean;
  /** It changes both tests and other files. */
  testsAndCode?: boolean;
  forbidden: string[];
  /** Files of rows that are not ordered with this one. */
  contested: { file: string; owner: string }[];
  /** Files outside the row's own that no such row owns. */
  outside: string[];
  /** It changed a file of `review.trustPaths`. */
  trusted?: boolean;
  /** What its source asked of its files, and it has not done. */
  shortfalls?: string[];
  objection?: Objection;
  /** It is whole although it may have changed nothing. */
  mayBeEmpty?: boolean;
}

export interface CheckResult {
  command: string;
  /** `flaky` failed once and then passed. */
  result: 'passed' | 'flaky' | 'failed';
  /** The end of the output of the run that failed. */
  excerpt: string;
  log: string;
}

/** Stands among the commands for `worktree.setup`, which a merge can break too. It does nothing itself. */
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
  return criteria.map((criterion) => clip(criterion, Math.max(2, Math.min(300, Math.floor(6000 / criteria.length)))));
}

export function checkFailures(checks: readonly CheckResult[]): string[] {
  return checks
    .filter(({ result }) => result === 'failed')
    .map(({ command, excerpt }) => (command === SET_UP ? excerpt : `The check \`${command}\` failed:\n${excerpt}`));
}
