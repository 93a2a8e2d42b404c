// Finds what has changed in a worktree since its Worker got it, and is not in the commit. The walk follows no link.

import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { matchesFile } from '../../../domain/base/files.js';
import {
  describeLeftOut,
  holdsPackages,
  mayBeWritten,
  mayHoldWork,
  type Omission,
  type OmittedFile,
  saysItIsGenerated,
} from '../../../domain/task/left-out.js';
import type { RowSpec } from '../../../domain/task/plan-row.js';
import { isTestFile } from '../../../domain/task/protection/test-files.js';
import { foldersOf } from '../../../domain/task/set-up-use.js';
import { modifiedAt } from '../../system/files.js';
import { readPlainFile } from '../../system/untrusted-files.js';
import { gitIn } from '../make/worktree-git.js';
import type { GitWorkspace } from '../place/place.js';
import type { Worktree } from '../place/record.js';

/** A file whose time says when the set-up was over. The files to compare it with have their times from the same clock. */
const startMarker = ({ place }: GitWorkspace, { id, setUpFor = '' }: Worktree): string =>
  join(place.dir, `ready-${id}-${setUpFor}`);

export async function markStart(workspace: GitWorkspace, worktree: Worktree): Promise<void> {
  const path = startMarker(workspace, worktree);
  if (!existsSync(path)) await writeFile(path, '');
}

const LARGEST_WRITTEN = 2 ** 20;

async function omittedFiles(
  worktree: Worktree,
  tracked: Set<string>,
  named: string[],
  start: number,
): Promise<OmittedFile[]> {
  const [copied, generated] = [new Set(worktree.copied), new Set(worktree.generated.map((path) => join(path, '.')))];
  const [trackedFolders, namedFolders] = [foldersOf(tracked), foldersOf(named)];
  const statsOf = (path: string): Stats => lstatSync(join(worktree.dir, path));
  const found: OmittedFile[] = [];

  function look(file: OmittedFile): void {
    const { path, why } = file;
    const isNamed = named.includes(path);
    if (!isNamed && !mayBeWritten(file)) return;
    const { mtimeMs, size } = statsOf(path);
    if (mtimeMs <= start || size > LARGEST_WRITTEN) return;
    if (why !== 'ignored' || isNamed || !saysItIsGenerated(readPlainFile(join(worktree.dir, path)).slice(0, 300)))
      found.push(isNamed ? { ...file, within: path } : file);
  }

  async function visit(folder: string, around?: OmittedFile): Promise<void> {
    await yieldToEventLoop();
    const entries = readdirSync(join(worktree.dir, folder), { withFileTypes: true });
    const names = entries.map(({ name }) => name);
    // An install makes a package's folder or its manifest anew, and an edit does not. Zero is an unknown time.
    const born = statsOf(folder).birthtimeMs;
    const isReplaced = (): boolean =>
      names.includes('package.json') && statsOf(`${folder}/package.json`).ctimeMs > start;
    if (around?.why === 'installed' && (born > start || born === 0 || isReplaced())) return;
    if (around && !names.length && born > start) found.push({ ...around, path: `${folder}/`, why: 'empty' });
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (tracked.has(path) || path === '.git') continue;
      let why: Omission = around?.why ?? (generated.has(path) ? 'generated' : 'ignored');
      if (holdsPackages(entry.name)) why = 'installed';
      else if (copied.has(path) && why !== 'installed') why = 'copied';
      const file = { path, why, within: around?.within ?? path };
      if (entry.isFile()) look(file);
      else if (entry.isDirectory() && trackedFolders.has(path)) await visit(path);
      // An agent can leave a folder that cannot be read.
      else if (entry.isDirectory() && (namedFolders.has(path) || mayHoldWork(file, names)))
        await visit(path, file).catch(() => {});
    }
  }
  await visit('').catch(() => {});
  return found;
}

/** In words. The work is staged by now, and `changed` are the files of the row's change. */
export async function findLeftOut(
  workspace: GitWorkspace,
  worktree: Worktree,
  spec: RowSpec,
  { changed, tracked }: { changed: string[]; tracked: string[] },
): Promise<string[]> {
  const start = modifiedAt(startMarker(workspace, worktree));
  if (start === undefined) return [];
  const here = gitIn(workspace, worktree);
  const sources = tracked.filter((path) => !isTestFile(workspace.config, path));
  const files = await omittedFiles(worktree, new Set(tracked), spec.files, start);
  // A wave file may give its agent an ignored file, such as a status file.
  const unplanned = files.filter(({ path }) => !spec.part || !matchesFile(spec.files, path));
  // Builds leave empty folders too, where git ignores them.
  const input = files.flatMap(({ path, why }) => (why === 'empty' ? `./${path}\0` : [])).join('');
  const ignored = input ? await here.paths(['check-ignore', '-z', '--stdin'], { input, expect: [1, 128] }) : [];
  const told = unplanned.filter(({ path }) => !ignored.includes(`./${path}`));
  return describeLeftOut(told, sources, changed);
}
