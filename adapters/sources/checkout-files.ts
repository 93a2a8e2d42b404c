import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { globsOf } from '../../domain/base/files.js';
import { listed } from '../../domain/base/text.js';
import { Inventory } from '../../domain/sources/common/inventory.js';
import { type GateFinding, MAX_ENTRIES, type SourceRow, warn } from '../../domain/sources/common/source-row.js';
import { MAX_PATH_LENGTH } from '../../domain/task/plan-row.js';
import { git, gitPaths, runGit } from '../git/git.js';

/** The tracked files, or null when there are none. */
export async function takeInventory(root: string): Promise<Inventory | null> {
  const paths = await gitPaths(root, ['ls-files', '-z']);
  return paths.length > 0 ? new Inventory(paths) : null;
}

/** Each row's branches that hold commits which HEAD lacks. */
export async function findLeftWork(
  root: string,
  ids: readonly string[],
): Promise<Map<string, [branch: string, commits: number][]>> {
  const branches = (await git(root, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/wave/'])).split('\n');
  const work = new Map<string, [string, number][]>();
  for (const id of ids) {
    const found: [string, number][] = [];
    for (const branch of branches.filter((name) => `${name}-`.startsWith(`wave/${id}-`))) {
      const commits = Number(
        await git(root, ['rev-list', '--count', '--ignore-missing', `refs/heads/${branch}`, '--not', 'HEAD']),
      );
      if (commits > 0) found.push([branch, commits]);
    }
    work.set(id, found);
  }
  return work;
}

/** When each path last changed, in seconds, as far as the recent commits show. */
async function lastChanges(root: string): Promise<Map<string, number>> {
  const args = ['log', '-n', '1000', '-z', '--name-only', '--no-renames', '--no-show-signature', '--format=%x01%ct'];
  const { stdout } = await runGit(root, args, { expect: [128] });
  const changes = new Map<string, number>();
  for (const commit of stdout.split('\u0001').slice(1)) {
    const [time, ...paths] = commit.split(/\0\n?/);
    for (const path of paths) if (path && !changes.has(path)) changes.set(path, Number(time));
  }
  return changes;
}

/** Returns the gate that asks whether an issue's files have changed since the issue was last edited. */
export async function stalenessGate(
  root: string,
  tracked: Inventory | null,
): Promise<(row: SourceRow, editedAt?: number) => Promise<GateFinding[]>> {
  const changes = await lastChanges(root);
  const changed = new Inventory([...changes.keys()]);
  const edited = new Set(await gitPaths(root, ['ls-files', '-z', '--modified', '--', '.scratch']));
  return async ({ file, line, files }, editedAt) => {
    const detail = 'was not compared with the history of its files: there is no commit yet.';
    if (changes.size === 0) return [{ gate: 'stale', result: 'unchecked', line, detail }];
    // A checkout gives every file a new time, so a committed issue's time comes from git.
    const isCommitted = tracked?.isFile(file) && !edited.has(file) && changes.has(file);
    const written = isCommitted
      ? (changes.get(file) ?? 0)
      : (editedAt ?? (await stat(join(root, file))).mtimeMs) / 1000;
    const entries = files.slice(0, MAX_ENTRIES).flatMap(({ value }) => (value.length > MAX_PATH_LENGTH ? [] : value));
    const newer = changed.find(globsOf(entries), 1000).filter((path) => (changes.get(path) ?? 0) > written);
    const names = listed(newer.length > 3 ? [...newer.slice(0, 3), 'others'] : newer);
    return names ? [warn('stale', line, `was last edited before ${names} changed.`)] : [];
  };
}
