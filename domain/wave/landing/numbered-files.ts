// Two rows that each add "the next" migration or decision record take the same number. Git merges that without a word,
// and the checks often pass.

import { groupBy, uniq } from 'es-toolkit';
import { isFixture } from '../../task/protection/by-name.js';

/** `V2.1__name` is Flyway's. A date's parts belong together, and any other number ends at its first separator. */
const NUMBERED =
  /^(?:v(\d[\d._]*?)(?=__)|((?:19|20)\d\d(?:[-_]?\d\d){2}(?:[-_]?\d{4,})?)|(?:(?:adr|rfc)[-_]?)?(\d+))(?:[-_ ]+|(?=\.))(.*)$/i;

const MIGRATIONS = /(^|\/)([^/]*migrat[^/]*|evolutions|drizzle|alembic)\//i;
const DECISIONS = /(^|\/)(adrs?|([^/]*-)?decision(s|-records|-log))\//i;
const NO_SEQUENCE = /(^|\/)_*(t|tests?|specs?|e2e|news[^/]*|change(s|logs?|sets?)[^/]*|issues|_posts)_*\//i;
const DOCUMENT = /\.(mdx?|rst|adoc|txt|html|png|svg|jpe?g|pdf)$/i;

interface Numbered {
  name: string;
  number: string;
  /** The same for the files of one step: up and down, or a text and its translations. */
  title: string;
  /** Only files of one kind compete, so a record may have a picture with its number. */
  kind: string;
  isVersion: boolean;
}

function numbered(name: string): Numbered | null {
  const [, version, time, count, rest] = NUMBERED.exec(name) ?? [];
  const digits = version ?? time?.replace(/\D/g, '') ?? count;
  // Many files share a day.
  if (digits === undefined || rest === undefined || (time && digits.length === 8)) return null;
  const isDocument = DOCUMENT.test(name);
  const [stem = '', ...endings] = rest.toLowerCase().split('.');
  return {
    name,
    number: digits.split(/[._]/).map(BigInt).join('.'),
    title: stem.replace(isDocument ? /[-_][a-z]{2}([-_][a-z]{2})?$/ : /(^|[-_])(up|down|undo|rollback|test)$/, ''),
    kind: isDocument ? endings.join('.') : '',
    isVersion: version !== undefined,
  };
}

/** The folder of the last numbered name on a path, with its slash. Null if the path has no such name. */
export function numberedFolder(path: string): string | null {
  const names = path.split('/');
  const index = names.findLastIndex(numbered);
  return index < 0 || isFixture(path)
    ? null
    : `${['.', ...names.slice(0, index)].join('/')}/`.replace(/^\.\/(?=.)/, '');
}

export interface NumberedFolder {
  path: string;
  /** The names in the folder before the row's change is merged, and after. */
  before: string[];
  after: string[];
  /** The names in the row's own commit. */
  seen: string[];
}

/** Whether the numbers count up with few gaps, as those of issues do not. */
function isSequence(files: Numbered[]): boolean {
  const numbers = uniq(files.map(({ number }) => Number(number)));
  const isPadded = files.every(({ name }) => /^\D*0/.test(name));
  return isPadded && numbers.length > 1 && Math.max(...numbers) - Math.min(...numbers) < 1.5 * numbers.length;
}

/** For each number that the row takes a second time, what its Worker is told. */
export function takenNumbers({ path, before, after, seen }: NumberedFolder): string[] {
  const all = after.flatMap((name) => numbered(name) ?? []);
  const { old = [], added = [] } = groupBy(all, ({ name }) => (before.includes(name) ? 'old' : 'added'));
  const rivalsOf = (file: Numbered): Numbered[] =>
    old.filter(({ number, kind }) => number === file.number && kind === file.kind);
  const count = (files: Numbered[]): number => uniq(files.map(({ number }) => number)).length;
  const sharing = count(old.filter((file) => rivalsOf(file).some(({ title }) => title !== file.title)));
  // Django joins two migrations of one number with a third.
  if (sharing * 3 > count(old) || added.some(({ name }) => /^\d+_merge.*\.py$/.test(name))) return [];

  const clashes = added.flatMap((file) => {
    const [rival] = rivalsOf(file);
    if (!rival || rivalsOf(file).some(({ title }) => title === file.title)) return [];
    const isCertain = file.isVersion || (file.kind ? DECISIONS : MIGRATIONS).test(path);
    const isLikely = !NO_SEQUENCE.test(path) && !sharing && (file.name.endsWith('.sql') || isSequence(old));
    // Where Wave only guesses, a Worker that has seen the other file has the last word.
    return isCertain || (isLikely && !seen.includes(rival.name)) ? [{ file, rival }] : [];
  });
  return Object.values(groupBy(clashes, ({ rival }) => rival.name)).map((same) => {
    const names = same.map(({ file }) => file.name).join(' and ');
    return `In ${path}, the number of ${names} is taken by ${same[0]?.rival.name}.`;
  });
}
