import { runGit } from '../../adapters/git/git.js';
import { PLAIN_DIFF, resolveCommit } from '../../adapters/git/repository.js';
import { type MergedTree, mergeTrees, scratchCommit } from '../../adapters/worktrees/merge/merge.js';
import { isAllCrlf, spelledPatch } from './hidden-characters.js';
import type { ChangedFile, Changes, DiffRange } from './model.js';

export interface DiffRequest extends DiffRange {
  /** An earlier version of the change. Only what the row has done since is wanted. */
  since?: DiffRange;
  /** The one file to show, with all its lines. A renamed file has two names. */
  whole?: string[];
}

/** A line of `git diff --raw`. */
interface Entry extends Pick<ChangedFile, 'path' | 'oldPath'> {
  status: string;
  oldMode: string;
  newMode: string;
}

/** A file with a longer patch is listed and not drawn. */
const MOST_FILE_CHARACTERS = 4_000_000;
const KINDS: Record<string, ChangedFile['kind']> = { A: 'added', D: 'deleted', R: 'renamed' };
const [ABSENT, PLAIN, LINK] = ['000000', '100644', '120000'];
const MODES: Record<string, string> = {
  [PLAIN]: 'a plain file',
  '100755': 'an executable file',
  [LINK]: 'a symbolic link',
  '160000': 'a submodule',
};
const CONFLICT =
  'Its earlier change conflicted here with what it is now built on. The diff is from that conflict to its resolution.';

function natureOf({ status, oldMode, newMode }: Entry): string | false {
  const [was, is] = [MODES[oldMode], MODES[newMode]];
  if (was && is && was !== is) return `It was ${was}, and is now ${is}.`;
  if (newMode === ABSENT) return oldMode !== PLAIN && `It was ${was}.`;
  if (newMode === LINK) return 'It is a symbolic link: its line is the path that it points to.';
  // A script that stays executable needs no remark.
  return newMode !== PLAIN && (status === 'A' || !newMode.startsWith('100')) && `It is ${is}.`;
}

function fileOf(entry: Entry, sections: string[], conflicts: string[]): ChangedFile {
  const { status, path, oldPath, oldMode, newMode } = entry;
  const hasConflicted = conflicts.includes(oldPath);
  let hunks = sections
    .map((section) => (section.includes('\n@@ ') ? section.slice(section.indexOf('\n@@ ') + 1) : ''))
    .join('');
  // A link's path never has a final newline.
  if ([oldMode, newMode].includes(LINK)) hunks = hunks.replace(/\n\\ .*/g, '');
  if (hasConflicted)
    hunks = hunks
      .replace(/^(-<{7}) [0-9a-f]{40,}/gm, '$1 what it is now built on')
      .replace(/^(->{7}) [0-9a-f]{40,}/gm, '$1 its earlier change');
  const lines = hunks.split('\n');
  const isTooLarge = hunks.length > MOST_FILE_CHARACTERS;
  const remarks = [
    natureOf(entry),
    sections.some((section) => /^Binary files /m.test(section)) && 'It is a binary file.',
    hasConflicted && CONFLICT,
    status === 'A' && isAllCrlf(hunks) && 'Its lines end in CRLF.',
    hunks.includes('\ufffd') && 'Each \ufffd may stand for different bytes that are not UTF-8.',
    isTooLarge && 'It is too large to draw. `wave diff` prints it.',
  ];
  return {
    path,
    oldPath,
    kind: KINDS[status] ?? 'changed',
    added: lines.filter((line) => line.startsWith('+')).length,
    removed: lines.filter((line) => line.startsWith('-')).length,
    hunks: isTooLarge ? '' : spelledPatch(hunks),
    remark: remarks.filter(Boolean).join(' '),
  };
}

/** The earlier change is put on the present anchor, so that what other rows have done in between is on both sides. */
async function oldSide(repository: string, { from, since }: DiffRequest): Promise<MergedTree> {
  if (!since || since.from === from) return { tree: since?.to ?? from, conflicts: [] };
  const anchor = await scratchCommit(repository, `${from}^{tree}`, [since.from]);
  return mergeTrees(repository, anchor, since.to, ['merge.conflictStyle=merge']);
}

/** The names come from git's own list, since a patch's headers quote and escape them. */
async function filesOf(repository: string, request: DiffRequest): Promise<ChangedFile[]> {
  const { to, whole } = request;
  const { tree, conflicts } = await oldSide(repository, request);
  const paths = (whole ?? []).map((path) => `:(literal)${path}`);
  const diff = async (...flags: string[]): Promise<string> => {
    const options = ['-c', 'diff.suppressBlankEmpty=false', ...PLAIN_DIFF, '--find-renames', '--submodule=short'];
    return (await runGit(repository, [...options, '--ignore-submodules=none', ...flags, tree, to, '--', ...paths]))
      .stdout;
  };
  const [list, patch] = await Promise.all([diff('--raw', '-z'), diff(`--unified=${whole ? 1_000_000 : 3}`)]);

  const sections = patch.split('\ndiff --git ').map((section) => (section.endsWith('\n') ? section : `${section}\n`));
  const fields = list.split('\0');
  const files: ChangedFile[] = [];
  while (fields.length > 1) {
    const [, oldMode = '', newMode = '', status = ''] = /^:(\d+) (\d+) \S+ \S+ (.)/.exec(fields.shift() ?? '') ?? [];
    const [oldPath = '', path = oldPath] = fields.splice(0, status === 'R' ? 2 : 1);
    // Git shows a change of type as a deletion and an addition.
    const own = sections.splice(0, status === 'T' ? 2 : 1);
    files.push(fileOf({ status, oldPath, path, oldMode, newMode }, own, conflicts));
  }
  return files;
}

export async function changesBetween(repository: string, request: DiffRequest): Promise<Changes> {
  try {
    return { files: await filesOf(repository, request), missing: false };
  } catch (error) {
    const commits = [request, request.since ?? request].flatMap(({ from, to }) => [from, to]);
    if ((await Promise.all(commits.map((commit) => resolveCommit(repository, commit)))).every(Boolean)) throw error;
    return { files: [], missing: true };
  }
}
