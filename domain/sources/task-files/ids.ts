import { countBy, identity } from 'es-toolkit';
import { oneLine, slug } from '../../base/text.js';
import type { ListedTask } from './task.js';

/** A task of a Markdown file, which gives it no id. */
export interface UnnamedTask extends Omit<ListedTask, 'id' | 'aliases' | 'traits'> {
  /** The title without a number, which changes when a task is put before it. */
  subject: string;
  /** The headings and lead-in lines that the task stands under. */
  context: string;
  /** All that the task says, whichever boxes are ticked. */
  content: string;
}

const FILLERS = new Set('a an and as at be by for in is of on or the to with'.split(' '));
const MOST_STEM = 20;

/** One key for all spellings that differ only in case, spacing, emphasis or the kind of quotes and dashes. */
export const wordingOf = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s*_`\\"'‘’“”\p{Cf}\p{Pd}]|\.$/gu, '');

/** Four letters or digits, by FNV-1a: `domain/` has no `node:crypto`. */
function digest(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(36).slice(-4).padStart(4, '0');
}

function stemOf(subject: string): string {
  const [first = 'task', ...rest] = slug(subject, 100)
    .split('-')
    .filter((word) => word && !FILLERS.has(word));
  const stems = [2, 1].map((more) => [first, ...rest.slice(0, more)].join('-'));
  return stems.find((stem) => stem.length <= MOST_STEM) ?? first.slice(0, MOST_STEM);
}

function merged(first: UnnamedTask, second: UnnamedTask): UnnamedTask {
  const rank = ({ done, withheld }: UnnamedTask): number => (done ? 2 : withheld ? 1 : 0);
  const shown = rank(second) < rank(first) ? second : first;
  return { ...shown, ticks: [...first.ticks, ...second.ticks], parts: [...first.parts, ...second.parts] };
}

/**
 * Names each task after its own words, so that no edit around it changes its id. Tasks with one title are told
 * apart by where they stand, then by what they say, and last by their exact spelling. Identical tasks are merged.
 */
export function withIds(unnamed: readonly UnnamedTask[]): ListedTask[] {
  const distinct = new Map<string, UnnamedTask>();
  for (const task of unnamed) {
    const key = [task.subject, task.context, task.content].map(oneLine).join('\n');
    const twin = distinct.get(key);
    distinct.set(key, twin ? merged(twin, task) : task);
  }
  const tasks = [...distinct].map(([exactly, { subject, context, content, ...task }]) => {
    const [what, where, how] = [subject, context, content].map(wordingOf);
    const traits = [[what], [what, where], [what, null, how], [what, where, how], exactly];
    const stem = stemOf(subject);
    const aliases = traits.map((trait) => `${stem}-${digest(JSON.stringify(trait))}`);
    return { ...task, aliases, traits: aliases };
  });
  const allAliases = tasks.flatMap(({ aliases }) => aliases);
  const uses = countBy(allAliases, identity);
  return tasks.map((task) => ({
    ...task,
    id: task.aliases.find((alias) => uses[alias] === 1) ?? (task.aliases.at(-1) as string),
  }));
}
