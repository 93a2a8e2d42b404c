import { defused } from '../base/defuse.js';
import { clip, oneLine } from '../base/text.js';
import type { RowSpec } from '../task/plan-row.js';
import type { Report } from './results.js';

const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]+\))?!?: \S/;

/** A forge adds the PR's number as it merges, so a number that a Worker gives can only be invented. */
const PR_NUMBER = /(?:\s*\([#!]\d+\))+$/;
const BOT = /\bbot\b|dependabot|renovate|github-actions/i;
/** A release, a bot's update that a person has merged, or a commit in which Wave marks a task done. */
const NO_EXAMPLE = /^v?\d+\.\d+\S*$|\bbump \S+ from \S+ to \S+|^(chore: m|M)ark .* done$/i;
const MOST_EXAMPLES = 8;

/** The subjects that show how the project's people write theirs. */
export const exampleSubjects = (commits: readonly { author: string; subject: string }[]): string[] =>
  commits
    .map(({ author, subject }) => (BOT.test(author) ? '' : subject.replace(PR_NUMBER, '')))
    .filter((subject) => subject && !NO_EXAMPLE.test(subject))
    .slice(0, MOST_EXAMPLES);

/** The subject of a row's commit and the title of its PR: the Worker's, if it gave one. */
export function commitSubject({ id, title, part }: RowSpec, given?: string | null): string {
  const isWhole = part?.role === 'delivery' || CONVENTIONAL.test(title);
  // A project may want its issue's number there.
  const own = given?.trim().replace(PR_NUMBER, (number) => (number.trim() === `(#${id})` ? number : ''));
  return defused(clip(oneLine(own || (isWhole ? title : `${id}: ${title}`)), 200));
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
