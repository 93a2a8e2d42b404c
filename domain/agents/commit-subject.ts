import { defused } from '../base/defuse.js';
import { clip, oneLine } from '../base/text.js';
import type { RowSpec } from '../task/plan-row.js';
import type { Report } from './results.js';

const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]+\))?!?: \S/;

/** The subject of a row's commit and the title of its PR: the Worker's, if it gave one. */
export function commitSubject({ id, title, part }: RowSpec, given?: string | null): string {
  const isWhole = part?.role === 'delivery' || CONVENTIONAL.test(title);
  return defused(clip(oneLine(given?.trim() || (isWhole ? title : `${id}: ${title}`)), 200));
}

/** The title that a Worker gave last. A later round keeps the earlier title unless it gives another. */
export const givenTitle = (reports: readonly { report: Report }[]): string | null =>
  reports.findLast(({ report }) => report.title?.trim())?.report.title ?? null;

/**
 * Rewords a message of Wave's own, such as "Merge W1: …", in the style of recent subjects that the project's hook has
 * passed.
 */
export function ownMessage(message: string, [latest, ...older]: string[]): string {
  if (!latest) return message;
  if (![latest, ...older].some((subject) => CONVENTIONAL.test(subject))) return `${latest}\n\n${message}`;
  const text = message.replace(/^(\w+ )[a-z]+(\([^)]+\))?!?: /, '$1');
  return `chore: ${text.charAt(0).toLowerCase()}${text.slice(1, 64).replace(/[\s.]+$/, '')}`;
}
