import { readdir } from 'node:fs/promises';

const CHANGELOG = /^(changelog|changes|history|news)(\.(md|markdown|rst|txt))?$/i;

/** The changelogs at the repository's root. */
export async function findChangelogs(root: string): Promise<string[]> {
  const entries = await readdir(root, { withFileTypes: true });
  return entries.flatMap((entry) => (entry.isFile() && CHANGELOG.test(entry.name) ? entry.name : [])).sort();
}
