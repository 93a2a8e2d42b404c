import { readdir } from 'node:fs/promises';
import { basename } from 'node:path';
import { type Config, LOCK_FILES } from '../../domain/config/config.js';
import { gitPaths } from '../git/git.js';

const CHANGELOG = /^(changelog|changes|history|news)(\.(md|markdown|rst|txt))?$/i;

/** The changelogs at the repository's root. */
export async function findChangelogs(root: string): Promise<string[]> {
  const entries = await readdir(root, { withFileTypes: true });
  return entries.flatMap((entry) => (entry.isFile() && CHANGELOG.test(entry.name) ? entry.name : [])).sort();
}

/** A list replaces the default lock files, so it names those that the repository has. */
export async function sharedFilesWith(root: string, changelogs: readonly string[]): Promise<Config['sharedFiles']> {
  const paths = await gitPaths(root, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  const names = new Set(paths.map((path) => basename(path)));
  return [
    ...LOCK_FILES.filter((name) => names.has(name)).map((name) => `**/${name}`),
    ...changelogs.map((path) => ({ path, merge: 'union' as const })),
  ];
}
