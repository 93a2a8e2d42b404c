import { runGit } from '../../adapters/git/git.js';
import { PLAIN_DIFF, resolveCommit } from '../../adapters/git/repository.js';
import type { ChangedFile, Changes } from './model.js';

export interface DiffRequest {
  from: string;
  to: string;
  /** Only this file, with all its lines. A renamed one has two names. */
  whole?: string[];
}

/** Beyond this, a file is listed and not drawn. */
const MOST_FILE_CHARACTERS = 4_000_000;
const KINDS: Record<string, ChangedFile['kind']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** A reviewer must see a character that would hide or reorder code, so it is spelled out. */
const spelledOut = (text: string): string =>
  text.replace(
    /[^\t\n\r -~\u00a0-\u2029\u202f-\u2065\u206a-\uffff]|\r(?!\n)/g,
    (character) => `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`,
  );

function fileOf(status: string, oldPath: string, path: string, sections: string[]): ChangedFile {
  const hunks = sections
    .map((section) => (section.includes('\n@@ ') ? section.slice(section.indexOf('\n@@ ') + 1) : ''))
    .join('');
  const lines = hunks.split('\n');
  const [, oldMode, newMode] = /^old mode (\d+)\nnew mode (\d+)$/m.exec(sections[0] ?? '') ?? [];
  const isTooLarge = hunks.length > MOST_FILE_CHARACTERS;
  const remarks = [
    sections.some((section) => /^Binary files /m.test(section)) && 'It is a binary file.',
    oldMode && `Its mode changes from ${oldMode} to ${newMode}.`,
    status === 'T' && 'It changes between a file and a link.',
    isTooLarge && 'It is too large to draw. `wave diff` prints it.',
  ];
  return {
    path,
    oldPath,
    kind: KINDS[status] ?? 'changed',
    added: lines.filter((line) => line.startsWith('+')).length,
    removed: lines.filter((line) => line.startsWith('-')).length,
    hunks: isTooLarge ? '' : spelledOut(hunks),
    remark: remarks.filter(Boolean).join(' '),
  };
}

/** The names come from git's own list, since a patch's headers quote and escape them. */
export async function changesBetween(repository: string, { from, to, whole }: DiffRequest): Promise<Changes> {
  const paths = (whole ?? []).map((path) => `:(literal)${path}`);
  const diff = async (...flags: string[]): Promise<string> => {
    const options = ['-c', 'diff.suppressBlankEmpty=false', ...PLAIN_DIFF, '--find-renames', '--submodule=short'];
    return (await runGit(repository, [...options, ...flags, from, to, '--', ...paths])).stdout;
  };
  const both = Promise.all([diff('--name-status', '-z'), diff(`--unified=${whole ? 1_000_000 : 3}`)]);
  const [list, patch] = await both.catch(async (error) => {
    if ((await resolveCommit(repository, from)) && (await resolveCommit(repository, to))) throw error;
    return [];
  });
  if (list === undefined || patch === undefined) return { files: [], missing: true };

  const sections = patch.split('\ndiff --git ').map((section) => (section.endsWith('\n') ? section : `${section}\n`));
  const fields = list.split('\0');
  const files: ChangedFile[] = [];
  while (fields.length > 1) {
    const status = fields.shift()?.[0] ?? '';
    const [oldPath = '', path = oldPath] = fields.splice(0, status === 'R' ? 2 : 1);
    // Git shows a change of type as a deletion and an addition.
    files.push(fileOf(status, oldPath, path, sections.splice(0, status === 'T' ? 2 : 1)));
  }
  return { files, missing: false };
}
