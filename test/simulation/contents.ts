// Everyone in a simulation only adds lines, each of which ends in `// OWNER NAME`. So a commit is a set of such marks,
// and the rules can follow one from the word that asked for it to the default branch.

import { git, runGit } from '../../adapters/git/git.js';
import { SCRIPT } from './cast.js';

/** As in "A word3". The owner is a row, or `main`. */
export type Mark = string;

export const lineOf = (owner: string, name: string, code = '') => `${code}// ${owner} ${name}\n`;
export const ownerOf = (mark: Mark) => mark.split(' ')[0];
export const marksOf = (row: string, marks: Mark[]) => marks.filter((mark) => ownerOf(mark) === row);

/** The row's change, without what only fits it to other rows. A yes is given for this. */
export const substanceOf = (row: string, marks: Mark[]) => marksOf(row, marks).filter((mark) => !mark.includes(' fit'));

export const without = (marks: Mark[], others: Mark[]) => marks.filter((mark) => !others.includes(mark));
export const areSame = (some: Mark[], others: Mark[]) => !without(some, others).length && !without(others, some).length;

/** A planted defect is a mark too, and in the script a line's place counts. */
export async function readMarks(repository: string, commit: string): Promise<Mark[]> {
  const { stdout } = await runGit(repository, ['grep', '-n', '-E', '// \\w+ \\S+$', commit, '--'], { expect: [1] });
  return [...stdout.matchAll(/^\w+:(.+?):(\d+):(.*)\/\/ (\w+) (\S+)$/gm)].map(([, file, line, code, owner, name]) => {
    if (code.includes('false')) return `${owner} defect`;
    return file === SCRIPT ? `${owner} ${name}-${line === '1' ? 'first' : 'last'}` : `${owner} ${name}`;
  });
}

/** Commits one new file on top of `parent`, with no checkout. */
export function commitFile(repository: string, ref: string, parent: string, file: string, text: string) {
  const data = (content: string) => `data ${content.length}\n${content}`;
  const input = [
    ...[`commit ${ref}`, 'mark :1', 'committer Colleague <colleague@example.com> now', data(`Write ${file}`)],
    ...[`from ${parent}^0`, `M 644 inline ${file}`, data(text), 'get-mark :1', ''],
  ].join('\n');
  return git(repository, ['fast-import', '--quiet', '--date-format=now'], { input });
}
