import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError, WaveError } from '../../domain/base/errors.js';
import { listed } from '../../domain/base/text.js';
import type { StoreConfig } from '../../domain/config/store.js';

export interface IssueFile {
  id: string;
  /** Relative to the repository's root. */
  file: string;
  closed: boolean;
}

export const issueFolder = (slug: string): string => `.scratch/${slug}/issues`;

/** `1` and `01` are the same issue. */
export const issueNumber = (id: string): string => id.replace(/^0+(?=\d)/, '');

/** Null when there is no such folder. */
async function namesIn(root: string, folder: string): Promise<string[] | null> {
  return readdir(join(root, folder)).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return null;
    throw new UsageError(`${folder}: it cannot be read: ${error.message}`);
  });
}

/** The folders under .scratch/ that hold issues. */
export async function findSlugs(root: string): Promise<string[]> {
  const slugs: string[] = [];
  for (const name of (await namesIn(root, '.scratch')) ?? [])
    if (await namesIn(root, issueFolder(name))) slugs.push(name);
  return slugs.sort();
}

export async function chooseSlug(root: string, store: StoreConfig): Promise<string> {
  const slugs = await findSlugs(root);
  const slug = store.slug ?? (slugs.length === 1 ? slugs[0] : undefined);
  if (slug && slugs.includes(slug)) return slug;
  if (slug)
    throw new UsageError(
      `There is no folder ${issueFolder(slug)}.${slugs.length ? ` Choose ${listed(slugs, 'or')}.` : ''}`,
    );
  if (slugs.length > 0) {
    throw new UsageError(
      `.scratch/ has several issue folders. Set store.slug in wave.config.json to ${listed(slugs, 'or')}.`,
    );
  }
  throw new UsageError(
    'There are no issues in .scratch/<slug>/issues/. Name a plan (wave plan FILE), or write one: wave init',
  );
}

/** A folder's issues in the order of their numbers, and its Markdown files whose names have no number. */
export async function listIssues(root: string, slug: string): Promise<{ issues: IssueFile[]; unnumbered: string[] }> {
  const issues: IssueFile[] = [];
  const unnumbered: string[] = [];
  for (const closed of [false, true]) {
    const folder = `${issueFolder(slug)}${closed ? '/done' : ''}`;
    for (const name of ((await namesIn(root, folder)) ?? []).sort()) {
      if (!/^[^.].*\.(md|markdown)$/is.test(name)) continue;
      const id = /^\d{1,15}(?=[^\p{L}\d])/u.exec(name)?.[0];
      if (id) issues.push({ id, file: `${folder}/${name}`, closed });
      else if (!closed && !/^readme\./i.test(name)) unnumbered.push(`${folder}/${name}`);
    }
  }
  return { issues: issues.sort((a, b) => Number(a.id) - Number(b.id)), unnumbered };
}

export async function findIssueFile(root: string, store: StoreConfig, id: string): Promise<string> {
  const slug = await chooseSlug(root, store);
  const [issue, twin] = (await listIssues(root, slug)).issues.filter(
    (other) => issueNumber(other.id) === issueNumber(id),
  );
  if (!issue) throw new WaveError(`Issue ${id} is no longer in ${issueFolder(slug)}. Put it back.`);
  if (twin) throw new WaveError(`${issue.file} and ${twin.file} have the same number. Renumber one.`);
  return issue.file;
}
