import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { InputError, UsageError } from '../../../domain/base/errors.js';
import { shellWord } from '../../../domain/base/text.js';
import { isUntouchedStarter } from '../../../domain/sources/plan-document/starter.js';
import { readTextFile } from '../../system/text-file.js';
import { readTaskFile, recogniseTaskFile } from './read.js';

const MOST_NAMED = 20;

/** Where people and their tools keep task files. `*` is any folder. Git often ignores them, so the folders themselves are read. */
const PLACES: [folder: string, name: RegExp][] = [
  ['.', /^((to-?dos?|tasks|backlog)\.(md|markdown)|tasks\.json)$/i],
  // What `wave prepare` writes where the sample has taken PLAN.md.
  ['.', /^PLAN-.+\.md$/],
  ['docs', /^(to-?dos?|backlog)\.md$/i],
  ['specs/*', /^tasks\.md$/],
  ['.specify/specs/*', /^tasks\.md$/],
  ['.kiro/specs/*', /^tasks\.md$/],
  ['openspec/changes/*', /^tasks\.md$/],
  ['.taskmaster/tasks', /^tasks\.json$/],
  ['tasks', /^tasks\.json$/],
];

async function candidates(root: string): Promise<string[]> {
  const inside = async (folder: string): Promise<string[]> =>
    (await readdir(join(root, folder)).catch(() => [])).sort();
  const paths: string[] = [];
  for (const [place, pattern] of PLACES) {
    const parent = place.replace(/\/\*$/, '');
    const folders = parent === place ? [place] : (await inside(parent)).map((name) => join(parent, name));
    for (const folder of folders)
      for (const name of await inside(folder)) if (pattern.test(name)) paths.push(join(folder, name));
  }
  return paths;
}

/** `other` is a plan, prose, or a file with a fault: reading it says what to do. */
async function stateOf(root: string, path: string): Promise<'open' | 'other' | 'finished' | 'none'> {
  try {
    const ref = await recogniseTaskFile(root, path);
    if (!ref) return (await readTextFile(root, path)).trim() ? 'other' : 'none';
    return (await readTaskFile(root, ref)).rows.every(({ done }) => done) ? 'finished' : 'open';
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Many programs have a tasks.json.
    return /^(tasks\/)?tasks\.json$/i.test(path) ? 'none' : 'other';
  }
}

/** The user's own task files, from the repository's root. Finished ones count only where there are no others. */
export async function findTaskFiles(root: string): Promise<string[]> {
  const found: Record<Awaited<ReturnType<typeof stateOf>>, string[]> = { open: [], other: [], finished: [], none: [] };
  for (const path of await candidates(root)) found[await stateOf(root, path)].push(path);
  return [found.open, found.other].find((paths) => paths.length > 0) ?? found.finished.slice(-1);
}

/** Whether PLAN.md is there, and more than the sample. A PLAN.md that cannot be read counts as the user's. */
export async function hasOwnPlan(root: string): Promise<boolean> {
  return existsSync(join(root, 'PLAN.md')) && !isUntouchedStarter(await readTextFile(root, 'PLAN.md').catch(() => ''));
}

/** The file for a command that names none: PLAN.md, unless that is only the sample and the user has tasks of their own. */
export async function defaultPlanFile(root: string): Promise<string | null> {
  if (await hasOwnPlan(root)) return 'PLAN.md';
  const paths = await findTaskFiles(root);
  if (paths.length < 2) return paths[0] ?? (existsSync(join(root, 'PLAN.md')) ? 'PLAN.md' : null);
  const named = paths.slice(0, MOST_NAMED).map((path) => `  ${shellWord(relative('.', join(root, path)))}`);
  const more = paths.length > MOST_NAMED ? [`  and ${paths.length - MOST_NAMED} more`] : [];
  throw new UsageError(['There are several task files. Name one of them:', ...named, ...more].join('\n'));
}
