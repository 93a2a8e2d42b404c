import { dirname, join } from 'node:path';
import type { CheckResult } from '../../../domain/task/evidence.js';
import { git } from '../../git/git.js';
import { listTree, nullId } from '../../git/trees.js';
import { shortDigest } from '../../system/digest.js';
import { loadJson, saveJson } from '../../system/files.js';
import { editedTree } from '../merge/merge.js';
import type { Workspace } from '../place/place.js';

// Remembers which checks have passed in a wave, by tree and set-up. Losing these files only makes checks run again.

/** An entry of `git ls-tree`, without its path. Null stands for a file that is not there. */
type Entry = string | null;

/** For each file that Wave has marked rows done in: what it wrote last, and what was there before its own edits. */
type OwnEdits = Record<string, { now: Entry; before: Entry }>;

const folderOf = ({ place }: Pick<Workspace, 'place'>): string => join(dirname(place.dir), '@passes');
const editsFile = (workspace: Pick<Workspace, 'place'>): string => join(folderOf(workspace), 'own-edits.json');

async function entriesAt(root: string, commit: string, paths: string[]): Promise<Map<string, string>> {
  const entries = await listTree(root, commit, paths);
  return new Map(entries.map(({ path, line }) => [path, line.slice(0, line.indexOf('\t'))]));
}

/** Notes that Wave itself has changed these files from one commit to the next, so that no check runs again for it. */
export async function rememberOwnEdit(workspace: Workspace, from: string, to: string, paths: string[]): Promise<void> {
  const { root } = workspace.place;
  const [before, after] = await Promise.all([entriesAt(root, from, paths), entriesAt(root, to, paths)]);
  const edits = (await loadJson<OwnEdits>(editsFile(workspace))) ?? {};
  for (const path of paths) {
    const [known, was] = [edits[path], before.get(path) ?? null];
    edits[path] = { now: after.get(path) ?? null, before: known?.now === was ? known.before : was };
  }
  await saveJson(editsFile(workspace), edits);
}

async function treeWithoutOwnEdits(workspace: Workspace, commit: string): Promise<string> {
  const { root, home } = workspace.place;
  const edits = Object.entries((root === home && (await loadJson<OwnEdits>(editsFile(workspace)))) || {});
  if (!edits.length) return git(root, ['rev-parse', `${commit}^{tree}`]);
  const paths = edits.map(([path]) => path);
  const entries = await entriesAt(root, commit, paths);
  const undone = edits.filter(([path, { now }]) => (entries.get(path) ?? null) === now);
  const lines = undone.map(([path, { before }]) => `${before ?? `0 ${nullId(commit)}`}\t${path}\0`);
  return editedTree(workspace, commit, lines.join(''));
}

/** A key for a commit's tree and set-up. Two commits with the same key pass the same checks. */
export async function passKey(workspace: Workspace, commit: string): Promise<string> {
  const { setup, copy } = workspace.config.worktree;
  const inputs = [await treeWithoutOwnEdits(workspace, commit), setup, copy];
  return shortDigest(inputs, 32);
}

export const passedCommands = async (workspace: Workspace, key: string): Promise<string[]> =>
  (await loadJson<string[]>(join(folderOf(workspace), `${key}.json`))) ?? [];

export async function rememberPasses(
  workspace: Workspace,
  key: string,
  results: readonly CheckResult[],
): Promise<void> {
  const passed = results.filter(({ result }) => result !== 'failed').map(({ command }) => command);
  const all = new Set([...(await passedCommands(workspace, key)), ...passed]);
  if (passed.length) await saveJson(join(folderOf(workspace), `${key}.json`), [...all]);
}
